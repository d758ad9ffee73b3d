#pragma once

#include "bench/runner/doctor/injection_logs.h"
#include "bench/runner/doctor/thread_sampler.h"
#include "bench/runner/progress.h"

namespace graphbench::doctor {

/// Follows one start, of a worker or of a user's program, and makes a Start of it.
class Observer {
 public:
  struct Limits {
    Nanoseconds phase_timeout = 0;
    /// On the monotonic clock.
    Nanoseconds deadline = 0;
  };

  /// `logs` is null for a worker. `on_look` is told of each look at a phase that goes on.
  Observer(Limits limits, InjectionLogs* logs, runner::Progress& progress,
           std::function<void(const runner::Look&)> on_look);

  /// Refers to this object.
  runner::Supervision supervision();
  Start describe(const runner::Transcript& transcript);
  [[nodiscard]] const Context& unread() const { return sampler_.unread(); }

 private:
  bool look_at(runner::Look look);
  [[nodiscard]] std::optional<Mishap> find_mishap(const runner::Transcript& transcript) const;
  void add_worker_phases(const runner::Transcript& transcript, Start& start) const;
  void add_unfinished_phase(const std::string& phase, Start& start) const;

  Limits limits_;
  InjectionLogs* logs_;
  runner::Progress& progress_;
  std::function<void(const runner::Look&)> on_look_;

  ThreadSampler sampler_;
  /// The longest that each phase was seen to have lasted.
  std::map<std::string, Nanoseconds> seen_for_;
  runner::Look latest_;
  bool is_out_of_time_ = false;
};

}  // namespace graphbench::doctor
