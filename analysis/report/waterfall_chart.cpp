#include "analysis/report/waterfall_chart.h"

#include <algorithm>

#include "support/display.h"

namespace graphbench::report {
namespace {

double reach_of(const WaterfallBar& bar) {
  return bar.interval ? bar.interval->second : bar.time_ns;
}

}  // namespace

double waterfall_length(const std::vector<WaterfallBar>& bars) {
  double begin = 0;
  double length = 0;
  for (const WaterfallBar& bar : bars) {
    length = std::max(length, begin + reach_of(bar));
    begin += bar.time_ns;
  }
  return length;
}

Html waterfall_chart(const std::string& title, const std::vector<WaterfallBar>& bars,
                     double longest_ns, double label_width) {
  constexpr double kBarsRight = 400;
  constexpr int kBarLine = 22;
  const double scale = (kBarsRight - label_width) / longest_ns;
  Html shapes;
  double x = label_width;
  int y = 0;
  for (const WaterfallBar& bar : bars) {
    shapes += html(
        R"(<text x="0" y="{0}">{1}</text><rect class="s0" x="{2:.1f}" y="{3}" width="{4:.1f}" height="16"/><text x="{5:.1f}" y="{0}">{6}</text>)",
        y + 16, bar.label, x, y + 4, std::max(1.0, scale * bar.time_ns),
        x + scale * reach_of(bar) + 6, duration_text(bar.time_ns));
    if (bar.interval) {
      shapes += html(R"(<path class="ink" d="M{:.1f} {}H{:.1f}"/>)",
                     x + scale * bar.interval->first, y + 12, x + scale * bar.interval->second);
    }
    x += scale * bar.time_ns;
    y += kBarLine;
  }
  return html(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 460 {1}" role="img" aria-label="The parts of a start: {0}">{2}</svg></figure>)",
      title, y + 4, shapes);
}

}  // namespace graphbench::report
