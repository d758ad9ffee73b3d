#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/start_account.h"

/// What an audit found in one run of a program, apart from any format. docs/audit.md has the terms.
/// Times are in nanoseconds.
namespace graphbench {

struct AuditFinding {
  std::string kind;
  /// The time that this finding costs the start, or all the steps together.
  double lost = 0;
  std::uint64_t count = 0;
  std::string where;
  std::string text;
  std::string advice;
  /// The time that a step would take with only this finding fixed. A finding about a leak or a
  /// tracer has no prediction.
  std::optional<double> predicted_step;
  /// The compiler's name, if the finding is about compiling. It is not written to the audit's JSON.
  std::string compiler;
};

/// The finding that explains a failure. Its time is that of the whole start.
inline constexpr const char* kForkFinding = "fork";
inline constexpr const char* kJitFinding = "jit";

/// What the host is doing, at each moment of a step.
enum class HostActivity : std::uint8_t { own_work, launching, building, waiting, other_calls };

struct HostActivityName {
  const char* key;
  const char* words;
};

inline constexpr std::array<HostActivityName, 5> kHostActivities = {
    {{"host_work", "its own work"},
     {"launching", "launching"},
     {"building_graphs", "building graphs"},
     {"waiting", "waiting"},
     {"other_calls", "other CUDA calls"}}};

/// Consecutive steps that a chart draws as one.
struct StepGroup {
  double mean = 0;
  double longest = 0;
  bool builds = false;
  bool stalls = false;
};

/// A line of the user's code from which the steps make calls of one kind.
struct CallPlace {
  /// The kind of call, as a key of kCounts in model/program.h.
  std::string of;
  /// `at` is the line, such as "server.py:61". `from` is the line that calls it, or is empty.
  std::string at;
  std::string from;
  /// Digests that stay the same if the lines move within their files.
  std::string at_key;
  std::string from_key;
  double per_step = 0;
};

/// The longest single stretch of the steps that is spent in one call, or between two.
struct LongestDelay {
  double time = 0;
  /// One sentence with the step, the call and its place.
  std::string text;
};

struct Audit {
  /// 0 if the program has no step. Then there are only a start and notes.
  std::uint64_t steps = 0;
  double step = 0;
  /// The time of a step that goes to each HostActivity. The parts sum to `step`.
  std::array<double, kHostActivities.size()> account{};
  /// How long the GPU is busy in a step. It is empty if the times of the GPU's work are not known.
  /// Then nothing is predicted, and a finding may cost less than it says.
  std::optional<double> gpu_busy;
  /// The share of the kernels that graphs launch.
  double in_graphs = 0;

  /// Most time lost first.
  std::vector<AuditFinding> findings;
  /// The time that a step would take with all the findings fixed.
  std::optional<double> predicted_step;
  std::vector<StepGroup> chart;
  /// For each kind of call, the lines that make the most calls.
  std::vector<CallPlace> places;
  LongestDelay longest_delay;

  StartAccount start;
  /// Most time lost first.
  std::vector<AuditFinding> start_findings;
  /// With --cold: the start once the caches are full, and the time that each cache saves, largest
  /// first.
  std::optional<StartAccount> warm_start;
  std::vector<CacheSaving> caches;

  std::vector<std::string> notes;
};

}  // namespace graphbench
