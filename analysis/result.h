#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/counters.h"

/// The results of a run, apart from any file format.
namespace graphbench {

enum class Outcome { measured, failed, skipped };

/// What one process gave for one benchmark.
struct Sample {
  Outcome outcome = Outcome::measured;
  double real_ns = 0;
  double cpu_ns = 0;
  std::int64_t iterations = 0;
  std::map<std::string, double> counters;
  std::string label;
  /// Why it failed or was skipped.
  std::string message;
  // Only for a failure.
  std::string error_phase;
  std::string error_cause;
  std::string error_stderr;
  /// What the driver wrote to the kernel's log meanwhile, one Xid a line.
  std::string error_xids;

  bool operator==(const Sample&) const = default;
};

/// One benchmark's samples, in the order in which they were taken.
struct Series {
  std::string name;
  std::vector<Sample> samples;

  [[nodiscard]] std::size_t count(Outcome outcome) const;
  /// The message of the first sample with this outcome, or an empty one.
  [[nodiscard]] std::string first_message(Outcome outcome) const;
  /// Of the measured samples only, as are the counter's values.
  [[nodiscard]] std::vector<double> real_times() const;
  [[nodiscard]] std::optional<double> median_time() const;
  [[nodiscard]] std::vector<double> counter(const std::string& key) const;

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

/// Empty if there is no such key.
std::string value_in(const Context& context, const std::string& key);

struct Run {
  Context context;
  /// From --benchmark_context. Kept apart, so that it cannot pose as a recorded fact.
  Context user_context;
  Processor processor;
  std::vector<Series> series;
  /// What a reader had to assume, for whoever judges the run.
  std::vector<std::string> caveats;

  /// The context's value, or an empty one.
  [[nodiscard]] std::string fact(const std::string& key) const;
  [[nodiscard]] std::size_t count(Outcome outcome) const;
  /// Whether graphbench wrote it, rather than another Google Benchmark program.
  [[nodiscard]] bool is_ours() const;
  [[nodiscard]] bool is_complete() const;
};

// Context keys that have a meaning to graphbench.
inline constexpr const char* kSchemaKey = "graphbench_schema";
inline constexpr const char* kSchemaVersion = "1";
inline constexpr const char* kCompleteKey = "graphbench_complete";
inline constexpr const char* kIncompleteReasonKey = "graphbench_incomplete_reason";
/// One note a line.
inline constexpr const char* kNotesKey = "graphbench_notes";

/// The flags that chose the worker, driver, tools and environment, quoted for a shell.
inline constexpr const char* kSetupKey = "graphbench_setup";

/// Equal in the two runs of one `ab`.
inline constexpr const char* kInterleavedKey = "graphbench_interleaved";
/// Set if `ab` was free to add rounds: the number after which it first looked at the results.
inline constexpr const char* kFirstLookKey = "graphbench_first_look";

/// Takes the failure of a worker that had already delivered all its rows. No listing has it.
inline constexpr const char* kWorkerExitCase = "Worker/Exit";

}  // namespace graphbench
