#include "analysis/statistics/costs.h"

#include <algorithm>
#include <cmath>

namespace graphbench {
namespace {

struct SizedTime {
  double size;
  double time;
};

/// Least squares of relative errors, so that 10,000 nodes do not drown out 1, with neither
/// coefficient below zero.
void fit(const std::vector<SizedTime>& points, CostLine& line) {
  double weights = 0;
  double sizes = 0;
  double squares = 0;
  double times = 0;
  double products = 0;
  for (const auto& [size, time] : points) {
    const double weight = 1 / (time * time);
    weights += weight;
    sizes += weight * size;
    squares += weight * size * size;
    times += weight * time;
    products += weight * size * time;
  }
  line.each_ns =
      std::max(0.0, (weights * products - sizes * times) / (weights * squares - sizes * sizes));
  line.fixed_ns = (times - line.each_ns * sizes) / weights;
  if (line.fixed_ns < 0) {
    line.fixed_ns = 0;
    line.each_ns = products / squares;
  }
  for (const auto& [size, time] : points) {
    line.worst_error =
        std::max(line.worst_error, std::abs((line.fixed_ns + line.each_ns * size) / time - 1));
  }
}

}  // namespace

std::vector<CostLine> fit_cost_lines(const Run& run) {
  constexpr std::size_t kFewestSizes = 3;
  std::vector<CostLine> lines;
  std::map<std::string, std::vector<SizedTime>> points;
  for (const Series& series : run.series) {
    const Metric& metric = series.metric;
    const double time = series.median_time().value_or(0);
    // Size 0 is left out, because a loop with no trips takes another path through the driver.
    if (metric.size() == 0 || time <= 0 || metric.unit != Unit::time ||
        metric.is_judged_by_survival())
      continue;
    const std::string name = series.name_without_size();
    if (points[name].empty()) lines.push_back({name, metric});
    points[name].push_back({metric.size(), time});
  }
  std::erase_if(lines,
                [&](const CostLine& line) { return points[line.name].size() < kFewestSizes; });
  for (CostLine& line : lines) fit(points[line.name], line);
  return lines;
}

std::vector<BreakEven> find_break_evens(const Run& run) {
  const auto key_of = [](const std::string& step, const Metric& graph) {
    return std::tuple(step, graph.axes, graph.profiler);
  };
  std::map<decltype(key_of("", {})), const Series*> rows;
  for (const Series& series : run.series)
    rows[key_of(series.metric.case_name, series.metric)] = &series;

  std::vector<BreakEven> found;
  for (const Series& series : run.series) {
    if (series.metric.case_name != "Stream/RoundTrip") continue;
    const auto time_of = [&](const std::string& step) {
      const auto entry = rows.find(key_of(step, series.metric));
      return (entry != rows.end() ? entry->second->median_time() : std::nullopt)
          .value_or(std::nan(""));
    };
    const double replay = time_of("Graph/RoundTrip");
    const double outlay = time_of("Graph/Capture") + time_of("Graph/Instantiate") +
                          time_of("Graph/FirstLaunch") - replay;
    const double saving = time_of("Stream/RoundTrip") - replay;
    if (std::isnan(outlay + saving)) continue;
    found.push_back(
        {series.name.substr(series.metric.case_name.size() + 1), series.metric.profiler});
    if (saving > 0) found.back().launches = std::llround(std::max(1.0, std::ceil(outlay / saving)));
  }
  return found;
}

}  // namespace graphbench
