// An audit's part of a page.
#include <algorithm>

#include "analysis/report/audit_text.h"

namespace graphbench::report {
namespace {

constexpr double kPlotLeft = 70;
constexpr double kPlotWidth = 380;

Html legend_entry(const Html& shape, const std::string& words) {
  return html(R"(<span><svg viewBox="0 0 40 12">{}</svg>{}</span>)", shape, words);
}

Html audit_figure(std::string_view title, double height, const Html& shapes, const Html& legend) {
  return html(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 460 {1}" role="img" aria-label="{0}">{2}</svg><div class=legend>{3}</div></figure>)",
      title, height, shapes, legend);
}

Html account_bars(const Audit& audit) {
  constexpr std::array kColours = {"s0", "s1", "s3", "s5", "s4"};
  Html shapes = html(
      R"(<text x="0" y="28">Host</text><text x="{}" y="92">0</text><text x="{}" y="92" text-anchor="end">{}</text>)",
      kPlotLeft, kPlotLeft + kPlotWidth, duration_text(audit.step));
  Html legend;
  const auto add = [&](const char* colour, const char* words, double from, double time, int y) {
    shapes += html(
        R"(<rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="26" stroke-width="0"><title>{}</title></rect>)",
        colour, kPlotLeft + kPlotWidth * from / audit.step, y, kPlotWidth * time / audit.step,
        words);
    legend += legend_entry(html(R"(<rect class="{}" width="40" height="12"/>)", colour),
                           fmt::format("{}: {}", words, duration_text(time)));
  };
  double from = 0;
  for (std::size_t part = 0; part < kHostActivities.size(); from += audit.account.at(part++)) {
    if (audit.account.at(part) >= audit.step / 1000)
      add(kColours.at(part), kHostActivities.at(part).words, from, audit.account.at(part), 10);
  }
  if (audit.gpu_busy) {
    shapes += html(
        R"(<text x="0" y="64">GPU</text><rect class="hollow grid" x="{}" y="46" width="{}" height="26"/>)",
        kPlotLeft, kPlotWidth);
    add("s2", "the GPU works", 0, *audit.gpu_busy, 46);
  }
  return audit_figure("The account of a step", 98, shapes, legend);
}

Html steps_chart(const Audit& audit) {
  constexpr double kTop = 26;
  constexpr double kBottom = 150;
  if (audit.chart.empty()) return {};
  const double longest =
      std::max(std::ranges::max(audit.chart, {}, &StepGroup::longest).longest, 1.0);
  const double each = kPlotWidth / static_cast<double>(audit.chart.size());
  const auto y = [&](double time) { return kBottom - (kBottom - kTop) * time / longest; };
  Html shapes;
  for (const double time : {0.0, longest / 2, longest}) {
    shapes += html(
        R"(<path class="grid" d="M{0} {1:.1f}h{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
        kPlotLeft, y(time), kPlotWidth, kPlotLeft - 4, time > 0 ? duration_text(time) : "0");
  }
  const auto build_mark = [](double x, double top) {
    return html(R"(<path class="s3" d="M{:.1f} {}v8" stroke-width="1.5"/>)", x, top);
  };
  const auto stall_mark = [](double x, double top) {
    return html(R"(<path class="s1" d="M{:.1f} {}l-4 -8h8z"/>)", x, top + 8);
  };
  double x = kPlotLeft;
  for (const StepGroup& group : audit.chart) {
    for (const auto& [time, opacity] : {std::pair{group.longest, 0.35}, {group.mean, 1.0}}) {
      shapes += html(
          R"(<rect class="s0" x="{:.1f}" y="{:.1f}" width="{:.2f}" height="{:.1f}" opacity="{}" stroke-width="0"/>)",
          x, y(time), each, kBottom - y(time), opacity);
    }
    if (group.builds) shapes += build_mark(x + each / 2, 13);
    if (group.stalls) shapes += stall_mark(x + each / 2, 2);
    x += each;
  }
  shapes += html(
      R"(<text x="{}" y="168">first step</text><text x="{}" y="168" text-anchor="end">last step</text>)",
      kPlotLeft, kPlotLeft + kPlotWidth);
  Html legend =
      legend_entry(html(R"(<rect class="s0" width="40" height="12"/>)"), "the mean of a few steps");
  legend += legend_entry(html(R"(<rect class="s0" width="40" height="12" opacity="0.35"/>)"),
                         "the longest of them");
  if (std::ranges::any_of(audit.chart, &StepGroup::builds))
    legend += legend_entry(build_mark(20, 2), "a graph is built");
  if (std::ranges::any_of(audit.chart, &StepGroup::stalls))
    legend += legend_entry(stall_mark(20, 2), "the host stalls");
  return audit_figure("Steps over the run, by the host's clock", 174, shapes, legend);
}

Html findings_and_sentences(const std::vector<ShownFinding>& findings,
                            const std::vector<std::string>& sentences) {
  Html items;
  for (const auto& [headline, finding] : findings) {
    items += html("<li><b>{}</b> {}<br>At <code>{}</code>.<br>{}</li>\n", headline, finding->text,
                  finding->where, remedy_text(*finding));
  }
  Html all = items.empty() ? items : html("<ol>{}</ol>\n", items);
  for (const std::string& sentence : sentences) all += html("<p>{}</p>\n", sentence);
  return all;
}

}  // namespace

Html audit_section(const Audit& audit) {
  Html body;
  if (audit.steps > 0)
    body = html("<p>{}</p>\n<div class=\"charts pair\">{}{}</div>\n", step_sentences(audit),
                account_bars(audit), steps_chart(audit));
  return html("{}{}{}{}", body,
              findings_and_sentences(findings_of_steps(audit), sentences_after_steps(audit)),
              start_section(shown_start(audit)),
              findings_and_sentences(findings_of_start(audit), closing_sentences(audit)));
}

}  // namespace graphbench::report
