#pragma once

#include <variant>

#include "bench/doctor/diagnosis.h"
#include "bench/doctor/start_times.h"

/// A function for each known cause of a slow start.
namespace graphbench::doctor {

struct RuledOut {
  std::string why;
};

struct NotRuledOut {
  std::string why;
};

/// The caller fills in a finding's cause. std::monostate means that there is nothing to say.
using Conclusion = std::variant<std::monostate, Finding, RuledOut, NotRuledOut>;

using PhaseNames = std::initializer_list<std::string_view>;

/// The evidence, with the stalls that are to be explained.
struct SlowPhases {
  const Evidence& evidence;
  std::vector<Stall> stalls;

  /// The longest stall in one of these phases, or null.
  [[nodiscard]] const Stall* stall_in(PhaseNames phases) const;
  /// Returns the longest stall in these phases, and then the others in them that have its pattern.
  [[nodiscard]] std::vector<const Stall*> stalls_in(PhaseNames phases) const;
  /// The longest stall in cuInit or the context, or null.
  [[nodiscard]] const Stall* opening_stall() const;
  /// Why an experiment settles nothing: it was not run, or it failed, or its times are unclear.
  [[nodiscard]] NotRuledOut unsettled(Experiment experiment) const;
  /// Concludes on a cause whose `sign` was seen, but whose experiment settled nothing. The cause is
  /// suspected of the stalls in `phases`, if there are any.
  [[nodiscard]] Conclusion suspect(PhaseNames phases, Experiment experiment, std::string summary,
                                   const std::string& sign, std::string fix) const;
};

std::string time_text(Nanoseconds time);

/// A finding that rests on signs alone, with each stall's description as further evidence.
Finding suspicion(const SlowPhases& slow_phases, const std::vector<const Stall*>& stalls,
                  std::string summary, std::string sign, std::string fix);

/// Such as "system CPU inside cuInit, and blocks other processes".
std::string stall_summary(const Evidence& evidence, const Stall& stall);
/// Describes the stall's times, its threads, and what it did to other processes.
std::vector<std::string> stall_evidence(const Evidence& evidence, const Stall& stall);

bool is_mostly_user_cpu(const Clocks& took);
bool is_mostly_asleep(const Clocks& took);

// gpu_causes.cpp
Conclusion check_persistence(const SlowPhases& slow_phases);
Conclusion check_idle_gpu(const SlowPhases& slow_phases);
Conclusion check_runtime_suspend(const SlowPhases& slow_phases);
Conclusion check_slow_gpu(const SlowPhases& slow_phases);
Conclusion check_gpu_count(const SlowPhases& slow_phases);
Conclusion check_lost_gpu(const SlowPhases& slow_phases);
Conclusion check_gsp(const SlowPhases& slow_phases);
Conclusion check_confidential_computing(const SlowPhases& slow_phases);

// program_causes.cpp
Conclusion check_jit(const SlowPhases& slow_phases);
Conclusion check_jit_cache(const SlowPhases& slow_phases);
Conclusion check_eager_loading(const SlowPhases& slow_phases);
Conclusion check_connections(const SlowPhases& slow_phases);

// program_findings.cpp
/// Adds the findings from the audit of the first start that lose enough time, and that `findings`
/// does not cover already.
void add_findings_of_program(const Evidence& evidence, std::vector<Finding>& findings);
Finding finding_of(const AuditFinding& found);

// host_causes.cpp
Conclusion check_mps(const SlowPhases& slow_phases);
Conclusion check_preload(const SlowPhases& slow_phases);
Conclusion check_concurrent_starts(const SlowPhases& slow_phases);
Conclusion check_memory(const SlowPhases& slow_phases);

// cold_files.cpp
Conclusion check_cold_files(const SlowPhases& slow_phases);

// straggler.cpp
struct Straggler {
  int rank = 0;
  /// How far it is behind the median of the other ranks in having a context, and in calling cuInit.
  Nanoseconds late = 0;
  Nanoseconds before_driver = 0;
};

std::optional<Straggler> find_straggler(const Evidence& evidence, const Start& start);
Conclusion check_straggler(const SlowPhases& slow_phases);

// startup_errors.cpp
/// What the failure of a start means, and what to do next.
Finding explain_failure(const Evidence& evidence, const Start& start);

}  // namespace graphbench::doctor
