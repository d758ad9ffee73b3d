// The account of a start on a page.
#include <algorithm>

#include "analysis/report/start_text.h"

namespace graphbench::report {
namespace {

Html start_bars(const std::string& title, const std::vector<StartLine>& lines,
                double StartLine::*which, double longest) {
  constexpr double kStartLeft = 180;
  constexpr double kStartWidth = 220;
  constexpr int kLineHeight = 22;
  Html shapes;
  double x = kStartLeft;
  int y = 0;
  for (const StartLine& line : lines) {
    const double length = kStartWidth * (line.*which) / longest;
    shapes += html(
        R"(<text x="0" y="{0}">{1}</text><rect class="s0" x="{2:.1f}" y="{3}" width="{4:.1f}" height="15"/><text x="{5:.1f}" y="{0}">{6}</text>)",
        y + 16, line.words, x, y + 4, length, x + length + 5, duration_text(line.*which));
    x += length;
    y += kLineHeight;
  }
  return html(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 460 {1}" role="img" aria-label="{0}">{2}</svg></figure>)",
      title, y + 4, shapes);
}

}  // namespace

Html start_section(const ShownStart& start) {
  const double total = start.account.total();
  if (total <= 0) return {};
  const std::vector<StartLine> lines = start_lines(start);
  const auto title = [&](const char* which) {
    return start.second != nullptr ? fmt::format("The account of the start ({})", which)
                                   : "The account of the start";
  };
  const double longest = std::max(total, start.second != nullptr ? start.second->total() : 0);
  Html charts = start_bars(title(start.title), lines, &StartLine::time, longest);
  if (start.second != nullptr)
    charts += start_bars(title(start.second_title), lines, &StartLine::second_time, longest);
  Html details;
  for (const StartLine& line : lines) {
    if (!line.details.empty()) details += html("<li><b>{}:</b> {}</li>", line.words, line.details);
  }
  return html("<p>{}</p>\n<div class=\"charts pair\">{}<ul>{}</ul></div>\n", start_sentence(start),
              charts, details);
}

}  // namespace graphbench::report
