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
  /// What the start loses to it, or the steps in all.
  double lost = 0;
  std::uint64_t count = 0;
  std::string where;
  std::string text;
  std::string advice;
  /// The step once this alone is fixed. A leak and a tracer have none.
  std::optional<double> predicted_step;
  /// Of a finding about compiling. It is not stored.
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

/// Some steps in a row, for a chart.
struct StepGroup {
  double mean = 0;
  double longest = 0;
  bool builds = false;
  bool stalls = false;
};

/// A line of the user's code from which the steps make calls of one kind.
struct CallPlace {
  /// The key of the count. See model/program.h.
  std::string of;
  /// Such as "server.py:61". The second is the line that calls the first, or is empty.
  std::string at;
  std::string from;
  /// Digests that stay the same if the lines move within their files.
  std::string at_key;
  std::string from_key;
  double per_step = 0;
};

struct Audit {
  /// 0 if the program has no step. Then there are only a start and notes.
  std::uint64_t steps = 0;
  double step = 0;
  /// By HostActivity. They sum to the step.
  std::array<double, kHostActivities.size()> account{};
  /// In a step. Nothing if the times of the GPU's work are not known. Then nothing is predicted,
  /// and a finding may lose less than it says.
  std::optional<double> gpu_busy;
  /// The share of the kernels that graphs launch.
  double in_graphs = 0;

  /// Most time lost first.
  std::vector<AuditFinding> findings;
  /// The step once all of them are fixed.
  std::optional<double> predicted_step;
  std::vector<StepGroup> chart;
  /// The busiest of each kind.
  std::vector<CallPlace> places;

  StartAccount start;
  /// Most time lost first.
  std::vector<AuditFinding> start_findings;
  /// With --cold: the start once the caches are full, and what each of those saves, the most first.
  std::optional<StartAccount> warm_start;
  std::vector<CacheSaving> caches;

  std::vector<std::string> notes;
};

}  // namespace graphbench
