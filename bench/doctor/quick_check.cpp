#include "bench/doctor/quick_check.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "bench/doctor/start_times.h"
#include "bench/process/activity.h"
#include "bench/protocol/node_check.h"
#include "model/phases.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

using Status = QuickCheck::Status;
using GpuState = QuickCheck::GpuState;
using runner::Activity;

/// How long a killed worker gets to die, so that the next check can tell one that is stuck.
constexpr Nanoseconds kTimeToDie = 500 * kMillisecond;

/// Only this user's processes count as stuck workers. Any user can give a process the worker's
/// name, and must not be able to drain a node that way.
bool is_own_process(int pid) {
  const std::string status = read_system_file(fmt::format("/proc/{}/status", pid)).value_or("");
  return status.find(fmt::format("\nUid:\t{}\t", getuid())) != std::string::npos;
}

/// Returns a message if the worker of an earlier check has outlived that check's budget.
std::optional<std::string> find_stuck_worker() {
  const std::string_view prefix = protocol::kNodeCheckProcess;
  timespec now{};
  check_system(clock_gettime(CLOCK_BOOTTIME, &now), "clock_gettime");
  for (const int pid : numbered_entries("/proc")) {
    const std::optional<Activity> process = runner::read_activity(pid);
    if (!process || !process->name.starts_with(prefix)) continue;
    const Nanoseconds budget =
        std::strtoll(process->name.c_str() + prefix.size(), nullptr, 10) * kSecond;
    if (budget <= 0) continue;  // some other program with a similar name
    const Nanoseconds age = now.tv_sec * kSecond + now.tv_nsec - process->started;
    if (age > budget + kTimeToDie / 2 && is_own_process(pid))
      return fmt::format(
          "an earlier check has hung for {:.0f} s, and its process {} cannot be killed",
          static_cast<double>(age) / kSecond, pid);
  }
  return std::nullopt;
}

/// What was seen of the worker until it ended, or the time ran out.
struct Watched {
  runner::Transcript transcript;
  /// If it was still running: for how long it had been in its phase, and what it was doing.
  std::optional<Nanoseconds> in_phase;
  std::string activity;
};

Watched watch(const runner::Command& command, Nanoseconds budget, runner::Interrupts& interrupts) {
  constexpr Nanoseconds kActivityTime = 200 * kMillisecond;
  const Nanoseconds deadline = monotonic_now() + budget;
  runner::Background worker(command, interrupts);
  Nanoseconds last_event = monotonic_now();
  std::size_t events = 0;
  const auto follow_until = [&](Nanoseconds moment) {
    worker.follow(moment - monotonic_now(), [&](const runner::Transcript& so_far) {
      if (std::exchange(events, so_far.events.size()) != events) last_event = monotonic_now();
      return false;
    });
    return runner::read_activity(worker.so_far().pid);
  };
  const std::optional<Activity> before = follow_until(deadline - kActivityTime);
  const std::optional<Activity> after = follow_until(deadline);
  if (worker.is_over()) return {worker.stop()};
  Watched watched{worker.so_far(), monotonic_now() - last_event,
                  before && after ? runner::describe_activity(*before, *after) : ""};
  worker.interrupt();
  worker.follow(kTimeToDie);
  return watched;
}

class Reading {
 public:
  Reading(const runner::Setup& setup, Nanoseconds slow)
      : checks_all_(!setup.is_device_given), slow_(slow) {}

  QuickCheck of(const Watched& watched) && {
    const runner::Transcript& transcript = watched.transcript;
    for (const protocol::Event& event : transcript.events)
      std::visit([&](const auto& each) { take(each); }, event);
    const std::string& phase = transcript.position.phase;
    if (!watched.in_phase || transcript.ending || transcript.find<Failure>() != nullptr) {
      if (const std::optional<Failure> failure = runner::find_failure(transcript)) fail(*failure);
    } else if (*watched.in_phase > limit_of(phase)) {
      note_time(phase, *watched.in_phase);
      set_problem(Status::failed, phase,
                  fmt::format("hung in {} for {}{}{}", phase,
                              duration_text(static_cast<double>(*watched.in_phase)),
                              watched.activity.empty() ? "" : ", ", watched.activity));
    } else if (check_.status == Status::healthy && !has_result_) {
      set_problem(Status::unknown, phase, "ran out of time in " + phase);
    }
    return std::move(check_);
  }

 private:
  template <typename Other>
  void take(const Other& /*event*/) {}

  void take(const protocol::Facts& facts) {
    gpu_count_ = std::clamp(std::atoi(value_in(facts.facts, kGpuCountKey).c_str()), 1, 1024);
    for (int gpu = 0; checks_all_ && gpu < gpu_count_; ++gpu) check_.gpus[gpu];
  }

  void take(const protocol::PhaseEntered& entered) {
    // cuInit is judged only now, because its limit depends on the number of GPUs, counted after it.
    if (!entered.row.empty() && !gpu_) judge_times();
    if (!entered.row.empty()) gpu_ = std::atoi(entered.row.c_str());
  }

  void take(const protocol::Span& span) {
    if (span.phase == protocol::kNodeCheckPhase) return end_gpu({GpuState::healthy});
    note_time(span.phase, span.took.wall);
    if (gpu_) judge_times();
  }

  void take(const protocol::Skip& skip) { end_gpu({GpuState::busy, skip.reason}); }
  void take(const protocol::Done& /*done*/) { gpu_.reset(); }

  void end_gpu(QuickCheck::Gpu result) {
    if (gpu_) check_.gpus[*gpu_] = std::move(result);
    has_result_ = true;
  }

  [[nodiscard]] Nanoseconds limit_of(const std::string& phase) const {
    return slow_limit(slow_, phase, gpu_count_);
  }

  void note_time(const std::string& phase, Nanoseconds took) {
    auto known =
        std::ranges::find(check_.phases, phase, [](const auto& each) { return each.first; });
    if (known == check_.phases.end()) known = check_.phases.insert(known, {phase, 0});
    known->second = std::max(known->second, took);
  }

  void judge_times() {
    for (const auto& [phase, took] : check_.phases) {
      if (took <= std::max(limit_of(phase), slowest_)) continue;
      slowest_ = took;
      set_problem(
          Status::slow, phase,
          fmt::format("is slow: {} took {}", phase, duration_text(static_cast<double>(took))));
    }
  }

  void set_problem(Status status, const std::string& phase, const std::string& what) {
    check_.status = status;
    check_.phase = phase;
    check_.problem = fmt::format("{} {}", gpu_ ? fmt::format("GPU {}", *gpu_) : "CUDA", what);
    if (gpu_ && status == Status::failed) check_.gpus[*gpu_].state = GpuState::failed;
  }

  void fail(const Failure& failure) {
    using Kind = Failure::Kind;
    if (failure.kind == Kind::bad_request) throw UsageError(failure.detail);
    check_.has_no_gpu = failure.kind == Kind::no_driver || failure.kind == Kind::no_gpu;
    // A missing driver library may only mean that the monitor's container was not given it, so it
    // does not fail the node.
    const bool is_ours = failure.kind == Kind::no_driver || failure.phase == kProcessPhase;
    set_problem(is_ours ? Status::unknown : Status::failed, failure.phase, failure.message());
  }

  bool checks_all_;
  Nanoseconds slow_;
  int gpu_count_ = 1;
  /// The GPU that the worker is checking now.
  std::optional<int> gpu_;
  bool has_result_ = false;
  Nanoseconds slowest_ = 0;
  QuickCheck check_;
};

}  // namespace

QuickCheck check_quickly(runner::Setup setup, Nanoseconds budget, Nanoseconds slow,
                         runner::Interrupts& interrupts) {
  if (const std::optional<std::string> stuck = find_stuck_worker())
    return {.status = Status::failed, .problem = *stuck};
  const Nanoseconds began = monotonic_now();
  if (!setup.is_device_given) setup.device = protocol::kEveryDevice;
  // With one connection, the context is smaller and is made sooner.
  setup.environment.emplace("CUDA_DEVICE_MAX_CONNECTIONS", "1");
  const runner::Command command = runner::worker_command(
      setup, {.rows = {protocol::kNodeCheckPhase},
              .phases = {protocol::kNodeCheckPhase},
              .process_name = fmt::format("{}{}", protocol::kNodeCheckProcess,
                                          (budget + kSecond - 1) / kSecond)});
  const Watched watched = watch(command, budget, interrupts);
  QuickCheck check = Reading(setup, slow).of(watched);
  // The worker skips the row of the whole check if this build cannot run here.
  for (const protocol::Event& event : watched.transcript.events) {
    const auto* skip = std::get_if<protocol::Skip>(&event);
    if (skip != nullptr && skip->row == protocol::kNodeCheckPhase)
      check = {.status = Status::unknown, .problem = skip->reason};
  }
  check.took = monotonic_now() - began;
  return check;
}

}  // namespace graphbench::doctor
