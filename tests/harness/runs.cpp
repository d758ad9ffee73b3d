#include "tests/harness/runs.h"

#include <stdexcept>

namespace graphbench::test {

Series named(const std::string& name) {
  return {.name = name, .metric = release_one_metric(name)};
}

Series steady(const std::string& name, double nanoseconds, int count, double spread) {
  Series series = named(name);
  for (int i = 0; i < count; ++i) {
    const double offset = count > 1 ? 2.0 * i / (count - 1) - 1 : 0;
    series.samples.push_back({.real_ns = nanoseconds * (1 + spread * offset)});
  }
  return series;
}

Series of_times(const std::vector<double>& nanoseconds, const std::string& name) {
  Series series = named(name);
  for (const double time : nanoseconds) series.samples.push_back({.real_ns = time});
  return series;
}

Series with_counter(Series series, const std::string& counter, double value) {
  for (Sample& sample : series.samples) sample.counters[counter] = value;
  return series;
}

Series with_control(Series series, double control_us) {
  return with_counter(std::move(series), kControlCounter, control_us);
}

Series in_turns(Series series) {
  double pair = 0;
  for (Sample& sample : series.samples) sample.counters[kPairCounter] = pair++;
  return series;
}

Series with_failures(Series series, int count, const std::string& cause) {
  for (int i = 0; i < count; ++i) {
    series.samples.at(i) = {
        .outcome = Outcome::failed, .message = "crashed", .failure = {.cause = cause}};
  }
  return series;
}

Series skipped(const std::string& name) {
  Series series = named(name);
  series.samples = {{.outcome = Outcome::skipped, .message = "too old"}};
  return series;
}

Runs our_run(std::vector<Series> series, Context context) {
  context.insert({{kSchemaKey, kSchemaVersion}, {kCompleteKey, "true"}});
  return {.context = std::move(context), .series = std::move(series)};
}

const RowComparison& row_named(const Comparison& comparison, const std::string& name) {
  for (const RowComparison& row : comparison.rows) {
    if (row.name == name) return row;
  }
  throw std::out_of_range("no row named " + name);
}

}  // namespace graphbench::test
