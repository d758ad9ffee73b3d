#include "tests/harness/runs.h"

#include <stdexcept>

#include "analysis/trends/fleet.h"
#include "analysis/trends/history.h"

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

Runs among_quiet_rows(const Series& row, const Context& context) {
  Runs run = our_run({row}, context);
  for (int i = 0; i < 55; ++i)
    run.series.push_back(steady("Quiet/" + std::to_string(i) + "/profiler:none", 50));
  return run;
}

std::string gates(const Series& usual, const Series& suspect, const Policy& policy) {
  const auto digests = [&](int good, int bad) {
    std::vector<RunDigest> runs(good, make_digest("", among_quiet_rows(usual)));
    runs.resize(good + bad, make_digest("", among_quiet_rows(suspect)));
    return runs;
  };
  const auto compared = [&](const Context& context) {
    return compare(among_quiet_rows(usual, context), among_quiet_rows(suspect, context),
                   {.policy = policy})
        .gate;
  };
  std::string letters;
  for (const Gate gate :
       {compared({}), compared({{kInterleavedKey, "1"}, {kFirstLookKey, "10"}}),
        judge_history(digests(2, 1), policy).gate, judge_history(digests(8, 4), policy).gate,
        judge_fleet(digests(5, 1), policy).gate})
    letters += std::string_view("F?.").at(static_cast<std::size_t>(gate));
  return letters;
}

const RowComparison& row_named(const Comparison& comparison, const std::string& name) {
  for (const RowComparison& row : comparison.rows) {
    if (row.name == name) return row;
  }
  throw std::out_of_range("no row named " + name);
}

}  // namespace graphbench::test
