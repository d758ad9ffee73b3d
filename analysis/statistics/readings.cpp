#include "analysis/statistics/readings.h"

#include <algorithm>

namespace graphbench {

Reading reading_of(const Sample& sample) {
  Reading reading{.time_ns = sample.real_ns, .run = sample.run};
  for (const auto& [key, value] : sample.counters) {
    if (key == kP99Counter) reading.p99_ns = value * kMicrosecond;
    if (key == kMaxCounter) reading.max_ns = value * kMicrosecond;
    for (std::size_t control = 0; control < kCorrectingControls.size(); ++control) {
      if (key == kCorrectingControls.at(control)) reading.controls.at(control) = value;
    }
    if (key == kPairCounter) reading.pair = value;
  }
  return reading;
}

Readings readings_of(const Series& series) {
  Readings readings;
  readings.reserve(series.samples.size());
  for (const Sample& sample : series.samples) {
    if (sample.outcome == Outcome::measured) readings.push_back(reading_of(sample));
  }
  return readings;
}

std::vector<double> log_times(const Readings& readings) {
  std::vector<double> logs(readings.size());
  std::ranges::transform(readings, logs.begin(),
                         [](const Reading& each) { return log_time(each.time_ns); });
  return logs;
}

}  // namespace graphbench
