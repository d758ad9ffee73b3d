#pragma once

#include <functional>

#include "bench/doctor/evidence.h"

/// What the starts show when held against each other. The choice of experiments and the diagnosis
/// both rest on this.
namespace graphbench::doctor {

using Starts = std::vector<const Start*>;

/// Returns the experiment's starts that ran to their end or to the time-out.
Starts timed_starts(const Evidence& evidence, Experiment experiment);

/// The starts that changed nothing: first and again, and also the control if `with_control`.
Starts plain_starts(const Evidence& evidence, bool with_control = false);

/// Picks the part of a start's time that is to be compared.
using Measure = std::function<Nanoseconds(const Start&)>;

Measure in_phase(std::string phase);
/// cuInit and the context: where the machine's causes show.
Nanoseconds opening_time(const Start& start);
/// The context and the modules: where JIT and eager loading show.
Nanoseconds loading_time(const Start& start);
/// The sum of the phases that are judged. For graphbench's own start, that is exec to first kernel.
Nanoseconds total_time(const Start& start);

/// `starts` must not be empty.
Nanoseconds median_time(const Starts& starts, const Measure& measure);

std::size_t visible_gpus(const Evidence& evidence);

/// A variable as the driver saw it, which a program may have set for itself.
std::string setting(const Evidence& evidence, const std::string& key);

/// Whether CUDA_DEVICE_MAX_CONNECTIONS is above its default.
bool has_extra_connections(const Evidence& evidence);

/// The least saving that is worth a finding.
Nanoseconds least_saving(const Evidence& evidence);

/// The time from which the phase is slow. cuInit opens every visible GPU, so each adds to its
/// limit.
Nanoseconds slow_limit(Nanoseconds slow, std::string_view phase, std::size_t gpus);

/// A phase that was slow in one or more plain starts.
struct Stall {
  enum class Pattern {
    constant,    ///< in every later start, so that an experiment can show that it removes it
    first_only,  ///< only in the first start, and later ones were fast
    sporadic,
    once,  ///< there was no later start
  };
  std::string phase;
  Pattern pattern = Pattern::once;
  Starts slow;
  /// The times of the median slow start.
  Clocks took;
};

/// The longest first.
std::vector<Stall> find_stalls(const Evidence& evidence);

/// What an experiment did to the time of the later plain starts.
struct Effect {
  enum class Kind {
    removes_delay,  ///< each of its starts was much faster than each plain one
    none,
    unclear,
  };
  Kind kind = Kind::unclear;
  /// The median time of the plain starts, and that of the experiment's.
  Nanoseconds before = 0;
  Nanoseconds after = 0;
};

/// Nothing if the experiment or the later plain starts gave no time.
std::optional<Effect> effect_of(const Evidence& evidence, const Starts& changed,
                                const Measure& measure);

/// The median opening time of each GPU that was started alone, by its number.
std::map<int, Nanoseconds> times_alone(const Evidence& evidence);

/// The GPUs that are slow alone while others are not.
std::vector<int> slow_gpus(const Evidence& evidence);

/// Whether the JIT cache grew in one of these starts.
bool has_compiled(const Starts& starts);

}  // namespace graphbench::doctor
