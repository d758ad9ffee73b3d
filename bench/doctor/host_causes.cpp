// The causes that lie in the host and in other software on it.
#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/causes.h"
#include "model/phases.h"

namespace graphbench::doctor {
namespace {

bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

bool has_thread(const Stall& stall, const std::function<bool(const ThreadView&)>& fits) {
  return std::ranges::any_of(stall.slow, [&](const Start* start) {
    return std::ranges::any_of(start->threads, [&](const ThreadView& thread) {
      return thread.phase == stall.phase && fits(thread);
    });
  });
}

bool waits_on_socket(const ThreadView& thread) {
  return contains(thread.system_call, "socket") || thread.wait_channel.starts_with("unix_") ||
         contains(thread.wait_channel, "skb_wait");
}

struct ConcurrentTimes {
  Nanoseconds alone = 0;
  Nanoseconds together = 0;
  /// A healthy driver lets the starts take turns, so only more than that is a fault.
  Nanoseconds excess = 0;

  [[nodiscard]] std::string text() const {
    return fmt::format("the slowest of {} starts at once took {}, and one alone {}",
                       kConcurrentStarts, time_text(together), time_text(alone));
  }
};

std::optional<ConcurrentTimes> concurrent_times(const Evidence& evidence) {
  const Starts together = timed_starts(evidence, Experiment::concurrent);
  const Starts alone =
      timed_starts(evidence, evidence.command.empty() ? Experiment::again : Experiment::control);
  if (together.empty() || alone.empty()) return std::nullopt;
  ConcurrentTimes found{median_time(alone, total_time), median_time(together, total_time)};
  const Nanoseconds in_turn = kConcurrentStarts * found.alone;
  if (found.together > 2 * in_turn + evidence.slow) found.excess = found.together - in_turn;
  return found;
}

}  // namespace

Conclusion check_mps(const SlowPhases& slow_phases) {
  const Stall* stall = slow_phases.opening_stall();
  if (stall == nullptr) return {};
  const Evidence& evidence = slow_phases.evidence;
  const bool is_client = std::ranges::any_of(evidence.starts, [](const Start& start) {
    return value_in(start.facts, kMpsKey) == "enabled";
  });
  if (!is_client && evidence.machine.fact(kMpsPipeKey) == "absent")
    return RuledOut{"there is no MPS control pipe"};
  if (!is_mostly_asleep(stall->took))
    return RuledOut{"the process uses CPU, and does not wait for a server"};
  if (!has_thread(*stall, waits_on_socket))
    return NotRuledOut{"the process sleeps, but was not seen waiting on a socket"};
  return suspicion(slow_phases, {stall}, "The start waits for the MPS server",
                   "MPS is set up, and the process sleeps on a socket",
                   "Read control.log and server.log in the MPS log folder. A client waits while "
                   "another user's server has clients");
}

Conclusion check_preload(const SlowPhases& slow_phases) {
  const Machine& machine = slow_phases.evidence.machine;
  const std::string hooks = machine.fact(kCudaHooksKey);
  if (machine.fact(kPreloadKey) == "none") return RuledOut{"no library is preloaded"};
  if (hooks.empty()) return NotRuledOut{"a preloaded library could not be read"};
  if (hooks == "none")
    return RuledOut{fmt::format("what is preloaded ({}) does not name CUDA's entry points",
                                machine.fact(kPreloadKey))};

  const std::string summary = "A preloaded library that intercepts CUDA delays the start";
  const std::string sign = hooks + " is preloaded, and names CUDA's entry points";
  const std::string fix =
      "Ask whoever installed it (such libraries often share out a GPU) to compare a start without "
      "it";
  const std::optional<ConcurrentTimes> concurrent = concurrent_times(slow_phases.evidence);
  if (const auto stalls = slow_phases.stalls_in({kCuInitPhase, kContextPhase}); !stalls.empty()) {
    Finding finding = suspicion(slow_phases, stalls, summary, sign, fix);
    if (concurrent) finding.evidence.push_back(concurrent->text());
    return finding;
  }
  if (!concurrent || concurrent->excess == 0) return NotRuledOut{sign};
  return Finding{.basis = Basis::suspected,
                 .summary = summary,
                 .lost = concurrent->excess,
                 .evidence = {sign, concurrent->text()},
                 .fix = fix};
}

Conclusion check_concurrent_starts(const SlowPhases& slow_phases) {
  const std::optional<ConcurrentTimes> concurrent = concurrent_times(slow_phases.evidence);
  if (!concurrent) return {};
  if (concurrent->excess == 0) return RuledOut{concurrent->text()};
  return Finding{.basis = Basis::shown,
                 .summary = "Processes that start together take far longer than they would in turn",
                 .lost = concurrent->excess,
                 .evidence = {concurrent->text()},
                 .fix = "Stagger the starts of a node's processes"};
}

Conclusion check_memory(const SlowPhases& slow_phases) {
  if (slow_phases.stalls.empty()) return {};
  const Stall& stall = slow_phases.stalls.front();
  const Start& start = *stall.slow.front();
  const bool is_in_stack = has_thread(stall, [](const ThreadView& thread) {
    return contains(thread.kernel_stack + thread.wait_channel, "compact") ||
           contains(thread.kernel_stack, "try_to_free_pages");
  });
  const std::string fix =
      "Free or compact memory before the job (as root, write 1 to /proc/sys/vm/compact_memory), "
      "and compare";
  const std::string summary = "The kernel is reclaiming or compacting host memory";
  if (is_in_stack)
    return suspicion(slow_phases, {&stall}, summary,
                     "a thread was found in the kernel's memory reclaim", fix);
  if (start.memory_wait) {
    const std::string waited =
        fmt::format("tasks on this host waited {} for memory during a slow start",
                    time_text(*start.memory_wait));
    if (4 * *start.memory_wait < stall.took.wall) return RuledOut{waited};
    return suspicion(
        slow_phases, {&stall}, summary,
        fmt::format("{}, with {} compaction stalls", waited, start.compaction_stalls.value_or(0)),
        fix);
  }
  if (start.compaction_stalls == 0)
    return RuledOut{"the kernel counted no compaction stall during a slow start"};
  if (!start.compaction_stalls) return NotRuledOut{"the kernel's counters could not be read"};
  return NotRuledOut{
      fmt::format("the kernel counted {} compaction stalls during a slow start, and does not say "
                  "how long they took",
                  *start.compaction_stalls)};
}

}  // namespace graphbench::doctor
