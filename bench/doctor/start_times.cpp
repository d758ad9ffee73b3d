#include "bench/doctor/start_times.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "model/phases.h"
#include "support/descriptive.h"

namespace graphbench::doctor {
namespace {

/// These phases are not judged, because they are the user's own code, the cost of watching it, or
/// no part of starting.
bool is_judged(std::string_view phase) {
  return phase != kBeforeDriverPhase && phase != kRestPhase && phase != kAttachPhase &&
         phase != kExitPhase;
}

Nanoseconds allowance(const Evidence& evidence, std::string_view phase) {
  return slow_limit(evidence.slow, phase, visible_gpus(evidence));
}

std::optional<Stall> stall_in(const Evidence& evidence, const std::string& phase) {
  Stall stall{phase};
  std::size_t slow_later = 0;
  std::size_t fast_later = 0;
  // Where the user's program could not be observed, graphbench's own start stands in.
  for (const Start* start : plain_starts(evidence, !evidence.starts.front().has_phase(phase))) {
    const bool is_later = start->experiment == Experiment::again;
    if (start->time_in(phase).wall > allowance(evidence, phase)) {
      stall.slow.push_back(start);
      slow_later += is_later ? 1 : 0;
    } else if (is_later && !start->failure &&
               (start->has_phase(phase) || evidence.command.empty())) {
      ++fast_later;
    }
  }
  if (stall.slow.empty()) return std::nullopt;
  if (slow_later > 0) {
    stall.pattern = fast_later > 0 ? Stall::Pattern::sporadic : Stall::Pattern::constant;
  } else if (fast_later > 0) {
    stall.pattern = Stall::Pattern::first_only;
  }
  Starts by_time = stall.slow;
  std::ranges::sort(by_time, {}, [&](const Start* start) { return start->time_in(phase).wall; });
  stall.took = by_time[by_time.size() / 2]->time_in(phase);
  return stall;
}

std::vector<double> times_of(const Starts& starts, const Measure& measure) {
  std::vector<double> times;
  for (const Start* start : starts) times.push_back(static_cast<double>(measure(*start)));
  return times;
}

}  // namespace

Nanoseconds slow_limit(Nanoseconds slow, std::string_view phase, std::size_t gpus) {
  constexpr Nanoseconds kPercentPerGpu = 15;
  const auto further = static_cast<Nanoseconds>(gpus) - 1;
  return slow * (100 + (phase == kCuInitPhase ? kPercentPerGpu * further : 0)) / 100;
}

Starts timed_starts(const Evidence& evidence, Experiment experiment) {
  Starts starts;
  for (const Start& start : evidence.starts) {
    if (start.experiment == experiment && start.is_timed()) starts.push_back(&start);
  }
  return starts;
}

Starts plain_starts(const Evidence& evidence, bool with_control) {
  Starts starts;
  for (const Start& start : evidence.starts) {
    if (start.experiment == Experiment::first || start.experiment == Experiment::again ||
        (with_control && start.experiment == Experiment::control)) {
      starts.push_back(&start);
    }
  }
  return starts;
}

Measure in_phase(std::string phase) {
  return [phase = std::move(phase)](const Start& start) { return start.time_in(phase).wall; };
}

Nanoseconds opening_time(const Start& start) {
  return start.time_in(kCuInitPhase).wall + start.time_in(kContextPhase).wall;
}

Nanoseconds loading_time(const Start& start) {
  return start.time_in(kContextPhase).wall + start.time_in(kModulePhase).wall;
}

Nanoseconds total_time(const Start& start) {
  Nanoseconds total = 0;
  for (const PhaseTime& each : start.phases) total += is_judged(each.phase) ? each.took.wall : 0;
  return total;
}

Nanoseconds median_time(const Starts& starts, const Measure& measure) {
  return static_cast<Nanoseconds>(median(times_of(starts, measure)));
}

std::size_t visible_gpus(const Evidence& evidence) {
  for (const Start* start : plain_starts(evidence, true)) {
    const int count = std::atoi(value_in(start->facts, kGpuCountKey).c_str());
    if (count > 0) return count;
  }
  return std::max<std::size_t>(evidence.machine.gpus.size(), 1);
}

std::string setting(const Evidence& evidence, const std::string& key) {
  const std::string own = evidence.starts.empty() ? "" : value_in(evidence.starts[0].facts, key);
  return own.empty() ? evidence.machine.fact(key) : own;
}

bool has_extra_connections(const Evidence& evidence) {
  constexpr int kDefaultConnections = 8;
  return std::atoi(setting(evidence, kConnectionsKey).c_str()) > kDefaultConnections;
}

Nanoseconds least_saving(const Evidence& evidence) {
  return evidence.slow / 5;
}

std::vector<Stall> find_stalls(const Evidence& evidence) {
  std::set<std::string> phases;
  for (const Start* start : plain_starts(evidence, true)) {
    for (const PhaseTime& each : start->phases) {
      if (is_judged(each.phase)) phases.insert(each.phase);
    }
  }
  std::vector<Stall> stalls;
  for (const std::string& phase : phases) {
    if (auto stall = stall_in(evidence, phase)) stalls.push_back(std::move(*stall));
  }
  std::ranges::sort(stalls, std::greater(), [](const Stall& stall) { return stall.took.wall; });
  return stalls;
}

std::optional<Effect> effect_of(const Evidence& evidence, const Starts& changed,
                                const Measure& measure) {
  const Starts plain = timed_starts(evidence, Experiment::again);
  if (plain.empty() || changed.empty()) return std::nullopt;
  Effect effect{.before = median_time(plain, measure), .after = median_time(changed, measure)};
  const Nanoseconds enough = std::max(least_saving(evidence), effect.before * 3 / 10);
  const double sure_saving =
      std::ranges::min(times_of(plain, measure)) - std::ranges::max(times_of(changed, measure));
  // The saving is also held against the slowest plain start, so that a delay which comes and goes
  // is not taken to be removed.
  const double needed =
      std::max(static_cast<double>(enough), 0.3 * std::ranges::max(times_of(plain, measure)));
  const bool all_ended =
      std::ranges::none_of(changed, [](const Start* start) { return start->failure.has_value(); });
  if (all_ended && sure_saving >= needed) {
    effect.kind = Effect::Kind::removes_delay;
  } else if (effect.before - effect.after < enough) {
    effect.kind = Effect::Kind::none;
  }
  return effect;
}

std::map<int, Nanoseconds> times_alone(const Evidence& evidence) {
  std::map<int, Starts> by_gpu;
  for (const Start* start : timed_starts(evidence, Experiment::gpus)) {
    if (start->gpus.size() == 1) by_gpu[start->gpus.front()].push_back(start);
  }
  std::map<int, Nanoseconds> times;
  for (const auto& [gpu, starts] : by_gpu) times[gpu] = median_time(starts, opening_time);
  return times;
}

std::vector<int> slow_gpus(const Evidence& evidence) {
  const std::map<int, Nanoseconds> alone = times_alone(evidence);
  Nanoseconds fastest = INT64_MAX;
  for (const auto& [gpu, time] : alone) fastest = std::min(fastest, time);
  std::vector<int> slow;
  for (const auto& [gpu, time] : alone) {
    if (time - fastest > evidence.slow && time / 3 > fastest) slow.push_back(gpu);
  }
  return slow;
}

bool has_compiled(const Starts& starts) {
  return std::ranges::any_of(starts,
                             [](const Start* start) { return start->cache_growth_bytes > 0; });
}

}  // namespace graphbench::doctor
