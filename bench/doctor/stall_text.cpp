// Describes a stall, whatever its cause.
#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/causes.h"
#include "model/phases.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

bool is_long(Nanoseconds wait, const Evidence& evidence, const Stall& stall) {
  return wait >= std::max(evidence.slow / 2, stall.took.wall / 4);
}

struct BlockingCheck {
  bool was_blocked = false;
  std::string text;
};

/// Checks whether the stall blocked other processes. Only starts that stalled count. NVML's time is
/// compared with its usual one, because it may be slow even with no start under way.
std::vector<BlockingCheck> blocking_checks(const Evidence& evidence, const Stall& stall) {
  std::optional<Nanoseconds> nvml;
  std::optional<Nanoseconds> context;
  for (const Start& start : evidence.starts) {
    if (start.time_in(stall.phase).wall < stall.took.wall / 2) continue;
    nvml = std::max(nvml, start.nvml_took);
    context = std::max(context, start.context_blocked);
  }
  std::vector<BlockingCheck> found;
  if (const std::optional<Nanoseconds> usual = evidence.machine.nvml_took; nvml && usual) {
    const bool blocked = is_long(*nvml - *usual, evidence, stall) && *nvml > 2 * *usual;
    found.push_back(
        {blocked,
         fmt::format(
             "NVML was {}: another process's query took {} during the stall, and {} without it",
             blocked ? "blocked too" : "not blocked", time_text(*nvml), time_text(*usual))});
  }
  if (context) {
    const bool blocked = is_long(*context, evidence, stall);
    found.push_back(
        {blocked,
         blocked ? fmt::format("a CUDA context that was already running was blocked too, for {}",
                               time_text(*context))
                 : "a CUDA context that was already running was not blocked"});
  }
  return found;
}

std::string thread_text(const ThreadView& thread) {
  std::string text =
      fmt::format("thread {} ({}) was in state {} in {}, using {} of user and {} of system CPU",
                  thread.id, thread.name, thread.state, counted(thread.samples, "sample"),
                  time_text(thread.spent.user), time_text(thread.spent.system));
  if (!thread.system_call.empty()) text += "; system call " + thread.system_call;
  if (!thread.wait_channel.empty()) text += "; waiting in " + thread.wait_channel;
  if (!thread.kernel_stack.empty()) text += "; kernel stack " + thread.kernel_stack;
  return text;
}

/// The busiest threads, then those that wait in the kernel, then the oldest. While others work, a
/// thread that only sleeps explains nothing.
std::vector<ThreadView> busiest_threads(const Stall& stall) {
  constexpr std::size_t kShownThreads = 3;
  std::vector<ThreadView> threads = stall.slow.front()->threads;
  const bool is_busy = 4 * (stall.took.user + stall.took.system) > 3 * stall.took.wall;
  std::erase_if(threads, [&](const ThreadView& thread) {
    const bool is_idle = thread.state == 'S' && thread.spent.user + thread.spent.system == 0;
    return thread.phase != stall.phase || (is_busy && is_idle);
  });
  std::ranges::sort(threads, std::greater(), [](const ThreadView& thread) {
    return std::tuple(thread.spent.user + thread.spent.system, thread.state == 'D', thread.samples,
                      -thread.id);
  });
  threads.resize(std::min(threads.size(), kShownThreads));
  return threads;
}

std::string_view activity_text(const Stall& stall) {
  const Clocks& took = stall.took;
  if (is_mostly_user_cpu(took)) return "user CPU";
  if (2 * took.system > took.wall) return "system CPU";
  if (!is_mostly_asleep(took)) return "part CPU and part waiting";
  // With little CPU time, a thread that is always ready to run is being kept from a CPU.
  const std::vector<ThreadView> threads = busiest_threads(stall);
  return !threads.empty() && threads.front().state == 'R' && threads.front().samples > 1
             ? "spent waiting for a CPU"
             : "spent sleeping";
}

}  // namespace

const Stall* SlowPhases::stall_in(PhaseNames phases) const {
  const auto found = stalls_in(phases);
  return found.empty() ? nullptr : found.front();
}

std::vector<const Stall*> SlowPhases::stalls_in(PhaseNames phases) const {
  std::vector<const Stall*> found;
  for (const Stall& stall : stalls) {
    if (std::ranges::count(phases, stall.phase) > 0 &&
        (found.empty() || stall.pattern == found.front()->pattern))
      found.push_back(&stall);
  }
  return found;
}

const Stall* SlowPhases::opening_stall() const {
  return stall_in({kCuInitPhase, kContextPhase});
}

NotRuledOut SlowPhases::unsettled(Experiment experiment) const {
  const std::string name = fmt::format("the experiment '{}'", experiment_name(experiment));
  const auto start = std::ranges::find(evidence.starts, experiment, &Start::experiment);
  if (start != evidence.starts.end()) {
    return {start->failure ? fmt::format("{} gave no time ({})", name, start->failure->message())
                           : name + " gave no clear answer"};
  }
  if (std::ranges::count(evidence.not_tried, experiment) > 0)
    return {"--budget left no time for " + name};
  if (timed_starts(evidence, Experiment::again).empty())
    return {name + " needs a second plain start"};
  return {name + " needs a delay that comes in every start"};
}

Conclusion SlowPhases::suspect(PhaseNames phases, Experiment experiment, std::string summary,
                               const std::string& sign, std::string fix) const {
  const std::string text = sign + ", and " + unsettled(experiment).why;
  const auto found = stalls_in(phases);
  // A setting is the same in every start, so it cannot explain a delay that has gone.
  if (found.empty() || found.front()->pattern == Stall::Pattern::first_only ||
      found.front()->pattern == Stall::Pattern::sporadic)
    return NotRuledOut{text};
  return suspicion(*this, found, std::move(summary), text, std::move(fix));
}

std::string time_text(Nanoseconds time) {
  return time == 0 ? "0 s" : duration_text(static_cast<double>(time));
}

bool is_mostly_user_cpu(const Clocks& took) {
  return 2 * took.user > took.wall;
}

bool is_mostly_asleep(const Clocks& took) {
  return 4 * (took.user + took.system) < took.wall;
}

std::string stall_summary(const Evidence& evidence, const Stall& stall) {
  const bool blocks =
      std::ranges::any_of(blocking_checks(evidence, stall), &BlockingCheck::was_blocked);
  return fmt::format("{} inside {}{}", activity_text(stall), stall.phase,
                     blocks ? ", and blocks other processes" : "");
}

std::vector<std::string> stall_evidence(const Evidence& evidence, const Stall& stall) {
  const bool was_stopped = std::ranges::any_of(stall.slow, [&](const Start* start) {
    return start->failure && start->failure->phase == stall.phase && start->failure->was_stopped();
  });
  const bool is_control = stall.slow.front()->experiment == Experiment::control;
  std::string where = fmt::format("{} of {}", stall.slow.size(),
                                  counted(plain_starts(evidence).size(), "plain start"));
  if (stall.pattern == Stall::Pattern::first_only) where += ": only the first";
  std::vector<std::string> lines = {fmt::format(
      "{} took {}{} ({} of user and {} of system CPU) in {}", stall.phase,
      was_stopped ? "at least " : "", time_text(stall.took.wall), time_text(stall.took.user),
      time_text(stall.took.system), is_control ? "graphbench's own start" : where)};
  if (was_stopped)
    lines.emplace_back(
        "a start was stopped before the phase ended; raise --timeout and --budget to see it out");
  for (const BlockingCheck& check : blocking_checks(evidence, stall)) lines.push_back(check.text);
  for (const ThreadView& thread : busiest_threads(stall)) lines.push_back(thread_text(thread));
  for (const Start* control : is_control ? Starts() : timed_starts(evidence, Experiment::control)) {
    lines.push_back(fmt::format("graphbench's own start spent {} in that phase",
                                time_text(control->time_in(stall.phase).wall)));
  }
  return lines;
}

Finding suspicion(const SlowPhases& slow_phases, const std::vector<const Stall*>& stalls,
                  std::string summary, std::string sign, std::string fix) {
  Finding finding{.basis = Basis::suspected,
                  .summary = std::move(summary),
                  .evidence = {std::move(sign)},
                  .fix = std::move(fix)};
  for (const Stall* stall : stalls) {
    finding.lost += stall->took.wall;
    finding.phases.push_back(stall->phase);
    std::ranges::move(stall_evidence(slow_phases.evidence, *stall),
                      std::back_inserter(finding.evidence));
  }
  return finding;
}

}  // namespace graphbench::doctor
