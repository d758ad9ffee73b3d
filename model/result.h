#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/counters.h"
#include "model/fact_keys.h"
#include "model/failure.h"
#include "model/metric.h"
#include "support/clock.h"

/// The results of a run, apart from any file format.
namespace graphbench {

enum class Outcome { measured, failed, skipped };

/// What one process gave for one benchmark.
struct Sample {
  Outcome outcome = Outcome::measured;
  double real_ns = 0;
  double cpu_ns = 0;
  std::int64_t iterations = 0;
  Counters counters;
  std::string label;
  /// Why it failed or was skipped.
  std::string message;
  /// Only for a failed sample. A results file keeps its phase, cause, output and Xids.
  Failure failure;
  /// When several runs are pooled, the index of the run that the sample came from.
  std::size_t run = 0;

  bool operator==(const Sample&) const = default;
};

/// The sample of a row that shows the time of one phase.
Sample phase_sample(const Clocks& took);

/// What tells one graph of a program from another. Both are empty for a row of no single graph.
struct GraphIdentity {
  /// See model/fingerprint.h.
  std::string fingerprint;
  /// A name to show to the user.
  std::string name;

  bool operator==(const GraphIdentity&) const = default;
};

/// One benchmark's samples, in the order in which they were taken.
struct Series {
  std::string name;
  std::vector<Sample> samples;
  Metric metric;
  GraphIdentity graph;

  /// The row's name without its size axis, for a chart or a fitted line that shows the size itself.
  [[nodiscard]] std::string name_without_size() const;

  [[nodiscard]] std::size_t count(Outcome outcome) const;
  [[nodiscard]] bool has_only_failed() const {
    return count(Outcome::failed) > 0 && count(Outcome::measured) == 0;
  }
  /// The message of the first sample with this outcome, or an empty one.
  [[nodiscard]] std::string first_message(Outcome outcome) const;
  /// These four functions use only the measured samples.
  [[nodiscard]] std::vector<double> real_times() const;
  [[nodiscard]] std::optional<double> median_time() const;
  [[nodiscard]] std::vector<double> counter(const std::string& key) const;
  [[nodiscard]] std::optional<double> median_counter(const std::string& key) const;
  /// Whether most samples come from workers that took turns with a partner.
  [[nodiscard]] bool took_turns() const;
  /// Whether it is one of the rows that a program's first run gives.
  [[nodiscard]] bool is_of_first_run() const;

  bool operator==(const Series&) const = default;
};

/// The entries of Google Benchmark's context that are not strings.
struct Processor {
  struct Cache {
    std::string type;
    int level = 0;
    int size = 0;
    int num_sharing = 0;
  };
  int count = 0;
  int mhz = 0;
  std::optional<bool> scaling_enabled;
  std::vector<Cache> caches;
  std::vector<double> load_average;
};

using Context = std::map<std::string, std::string>;

struct Run {
  Context context;
  /// From --benchmark_context. Kept apart, so that it cannot pose as a recorded fact.
  Context user_context;
  Processor processor;
  std::vector<Series> series;
  /// What the file's reader had to assume. A verdict shows these as warnings.
  std::vector<std::string> caveats;
  /// Set if a later run was to replace this run's file but measured nothing. It says when and why.
  std::string failed_attempt;

  /// The context's value, or an empty one.
  [[nodiscard]] std::string fact(const std::string& key) const;
  [[nodiscard]] std::size_t count(Outcome outcome) const;
  /// Whether graphbench wrote it, rather than another Google Benchmark program.
  [[nodiscard]] bool is_ours() const;
  [[nodiscard]] bool is_complete() const;
  /// Whether any row was measured or failed. A program's first run does not count, because it is
  /// made whichever states were asked for.
  [[nodiscard]] bool has_outcomes() const;
  /// Whether the run's filter matched none of the rows that the program turned out to have.
  [[nodiscard]] bool is_filtered_empty() const;
  /// Whether the run has a result for any row that was asked for.
  [[nodiscard]] bool has_results() const { return has_outcomes() && !is_filtered_empty(); }
  /// Whether this kind of run never has such a row. Interleaved runs leave out the first start,
  /// because only one of their set-ups could have it.
  [[nodiscard]] bool cannot_have(const Metric& metric) const;
};

/// Finds a run's series by name while the run is being built.
class SeriesIndex {
 public:
  /// The series of that name, appended to `run` if it is new. Every call must pass the same run.
  Series& find_or_add(Run& run, const std::string& name) {
    const auto [entry, is_new] = positions_.try_emplace(name, run.series.size());
    if (is_new) run.series.push_back({name});
    return run.series[entry->second];
  }

  [[nodiscard]] bool contains(const std::string& name) const { return positions_.contains(name); }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace graphbench
