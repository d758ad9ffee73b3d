#pragma once

#include <optional>
#include <vector>

#include "analysis/report/html.h"

namespace graphbench::report {

/// One part of a start.
struct WaterfallBar {
  std::string label;
  double time_ns = 0;
  /// The interval of that time, if it has one.
  std::optional<std::pair<double, double>> interval;
};

/// Where the last of the bars or their intervals ends, when they are laid end to end.
double waterfall_length(const std::vector<WaterfallBar>& bars);

/// Draws each bar on its own line, from where the one before it ends. `longest_ns` sets the scale,
/// and the labels get `label_width` pixels.
Html waterfall_chart(const std::string& title, const std::vector<WaterfallBar>& bars,
                     double longest_ns, double label_width);

}  // namespace graphbench::report
