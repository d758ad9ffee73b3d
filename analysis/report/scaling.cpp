// Cost against size, on logarithmic axes.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/report/sections.h"
#include "analysis/statistics/estimates.h"

namespace graphbench::report {
namespace {

/// Maps each size to its time.
using Curve = std::map<double, MedianInterval>;

struct Chart {
  std::string title;
  std::string axis;
  Unit unit = Unit::time;
  std::vector<std::pair<std::string, Curve>> curves;
};

template <typename Item, typename Key>
Item& find_or_add(std::vector<Item>& items, const std::string& name, Key key) {
  const auto found = std::ranges::find(items, name, key);
  return found != items.end() ? *found : items.emplace_back(Item{name, {}});
}

bool has_several_states(const Run& run) {
  std::set<std::string_view> states;
  for (const Series& series : run.series) states.insert(series.metric.profiler);
  return states.size() > 1;
}

/// A chart has a curve for each run if those have titles, or for each profiler state, or else for
/// each variant of a case.
void add_curves(const Run& run, const std::string& run_title, bool by_state,
                std::vector<Chart>& charts) {
  for (const Series& series : run.series) {
    const Metric& metric = series.metric;
    if (!std::isnormal(metric.size()) || metric.size() < 0 || metric.gating != Gating::threshold ||
        series.count(Outcome::measured) == 0)
      continue;
    if (!run_title.empty() && !metric.profiler.empty() && metric.profiler != kNoProfiler) continue;
    const MedianInterval time = median_interval(series.real_times());
    if (time.low <= 0) continue;
    const std::string variant = without_state(series.name_without_size());
    const std::string title =
        by_state || !variant.starts_with(metric.case_name + "/") ? variant : metric.case_name;
    std::string label = variant == title ? "plain" : variant.substr(title.size() + 1);
    if (by_state) label = run_title.empty() ? metric.profiler : run_title;
    Chart& chart = find_or_add(charts, title, &Chart::title);
    if (!chart.axis.empty() && chart.axis != metric.size_axis()) continue;
    chart.axis = metric.size_axis();
    chart.unit = metric.unit;
    find_or_add(chart.curves, label, &std::pair<std::string, Curve>::first).second[metric.size()] =
        time;
  }
}

std::vector<Chart> make_charts(const TitledRuns& runs, bool by_state) {
  std::vector<Chart> charts;
  for (const TitledRun& each : runs)
    add_curves(*each.run, runs.size() > 1 ? each.title : "", by_state, charts);
  std::erase_if(charts, [](const Chart& chart) {
    return std::ranges::all_of(chart.curves,
                               [](const auto& curve) { return curve.second.size() < 2; });
  });
  return charts;
}

/// A logarithmic axis that spans whole decades between two coordinates.
class LogAxis {
 public:
  LogAxis(const std::vector<double>& values, double from, double to)
      : first_(std::floor(std::log10(std::ranges::min(values)))),
        last_(std::max(first_ + 1, std::ceil(std::log10(std::ranges::max(values))))),
        from_(from),
        to_(to) {}

  [[nodiscard]] double place(double value) const {
    return from_ + (to_ - from_) * (std::log10(value) - first_) / (last_ - first_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    const int decades = static_cast<int>(last_ - first_);
    std::vector<double> values;
    for (int decade = 0; decade <= decades; decade += 1 + decades / 8)
      values.push_back(std::pow(10, first_ + decade));
    return values;
  }

 private:
  double first_;
  double last_;
  double from_;
  double to_;
};

/// Curves differ in marker and dashes as well as in colour.
Html marker(std::size_t curve, double x, double y, const std::string& tip) {
  constexpr std::array kShapes = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z",
                                  "m0-5l4.5 8h-9z", "m0-5l5 5-5 5-5-5z", "m0 5l4.5-8h-9z"};
  const bool is_hollow = curve / kShapes.size() % 2 == 1;
  return html(R"(<path class="s{}{}" d="M{:.1f} {:.1f}{}"><title>{}</title></path>)", curve % 6,
              is_hollow ? " hollow" : "", x, y, kShapes.at(curve % kShapes.size()), tip);
}

Html stroke(std::size_t curve, const std::string& path) {
  constexpr std::array kDashes = {"none", "7 3", "2 3", "8 3 2 3"};
  return html(R"(<path class="s{} line" stroke-dasharray="{}" d="{}"/>)", curve % 6,
              kDashes.at(curve % kDashes.size()), path);
}

constexpr double kLeft = 62;
constexpr double kRight = 438;
constexpr double kTop = 10;
constexpr double kBottom = 230;

Html grid(const Chart& chart, const LogAxis& across, const LogAxis& up) {
  Html shapes = html(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", (kLeft + kRight) / 2,
                     kBottom + 36, chart.axis);
  for (const double size : across.ticks()) {
    shapes += html(
        R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4:g}</text>)",
        across.place(size), kTop, kBottom, kBottom + 18, size);
  }
  for (const double time : up.ticks()) {
    shapes += html(
        R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
        kLeft, up.place(time), kRight, kLeft - 8, value_text(chart.unit, time));
  }
  return shapes;
}

/// A curve's colour and marker follow from its label's index in `labels`. New labels are appended.
Html draw(const Chart& chart, std::vector<std::string>& labels) {
  std::vector<double> sizes;
  std::vector<double> times;
  for (const auto& [label, curve] : chart.curves) {
    for (const auto& [size, time] : curve) {
      sizes.push_back(size);
      times.insert(times.end(), {time.low, time.high});
    }
  }
  const LogAxis across(sizes, kLeft, kRight);
  const LogAxis up(times, kBottom, kTop);
  Html shapes = grid(chart, across, up);
  Html legend;
  for (const auto& [label, curve] : chart.curves) {
    const std::size_t index = std::ranges::find(labels, label) - labels.begin();
    if (index == labels.size()) labels.push_back(label);
    const auto text = [&](double time) { return value_text(chart.unit, time); };
    std::string path;
    Html points;
    for (const auto& [size, time] : curve) {
      const double x = across.place(size);
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x, up.place(time.median));
      points += html(R"(<path class="s{0} line" d="M{1:.1f} {2:.1f}h10m-5 0V{3:.1f}m-5 0h10"/>)",
                     index % 6, x - 5, up.place(time.low), up.place(time.high));
      points += marker(index, x, up.place(time.median),
                       fmt::format("{}, {:g} {}: {} ({} to {})", label, size, chart.axis,
                                   text(time.median), text(time.low), text(time.high)));
    }
    shapes += html("{}{}", stroke(index, path), points);
    legend += html(R"(<span><svg viewBox="0 0 40 12" aria-hidden="true">{}{}</svg>{}</span> )",
                   stroke(index, "M0 6H40"), marker(index, 20, 6, label), label);
  }
  return html(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 460 272" role="img" aria-label="{0} against {1}">{2}</svg><div class=legend>{3}</div></figure>)",
      chart.title, chart.axis, shapes, legend);
}

}  // namespace

Html scaling_charts(const TitledRuns& runs) {
  Html charts;
  std::vector<std::string> labels;
  const bool by_state = runs.size() > 1 || has_several_states(*runs.front().run);
  for (const Chart& chart : make_charts(runs, by_state)) {
    // A state or a run keeps its look in every chart. There are too many variants for that, so they
    // start afresh.
    if (!by_state) labels.clear();
    charts += draw(chart, labels);
  }
  return section("Cost by size",
                 "Medians with their intervals, on logarithmic axes. Values of zero have no place "
                 "there, and are among all rows below.",
                 charts.empty() ? charts : html("<div class=charts>{}</div>", charts));
}

}  // namespace graphbench::report
