#pragma once

#include <functional>

#include "bench/protocol/request.h"
#include "bench/worker/cold_start.h"
#include "bench/worker/profiling/profiler.h"
#include "bench/worker/scenario.h"
#include "bench/worker/timing/trial.h"

namespace graphbench::worker {

/// The CUDA life of one worker process: its start, its profiler state and whether it has failed.
class Session {
 public:
  Session(protocol::Request request, ProfilerState state, const protocol::Sender& sender);

  /// A start for the Init rows: a profiler attaches before cuInit. Does nothing once started.
  void start_cold(const std::vector<std::string>& wanted_phases);
  /// A start for the other rows: a profiler attaches to the live context. Does nothing the
  /// second time.
  void start_steady(bool with_second_context = true);

  /// A start for a scenario: no profiler attaches.
  void start_bare();

  /// Runs `work`, and tells the runner and the caller what it threw; a skip applies to `rows`.
  /// After any other failure nothing more is run, because a CUDA error may have damaged the
  /// context.
  std::optional<Failure> attempt(const std::vector<std::string>& rows,
                                 const std::function<void()>& work);

  [[nodiscard]] bool has_failed() const { return failed_; }
  [[nodiscard]] const protocol::Sender& sender() const { return sender_; }
  /// Call start_steady() first.
  Trial make_trial(const Point& point);
  /// Call start_bare() first.
  Scenario make_scenario(const Point& point) {
    return {Axes(point), request_, phases_, profile_, stream_};
  }
  Phases& phases() { return phases_; }
  protocol::Turns& turns() { return turns_; }
  Profiler& profiler() { return profiler_; }

 private:
  void start_runtime();
  void describe();
  void check_libraries() const;

  protocol::Request request_;
  const protocol::Sender& sender_;
  Phases phases_;
  protocol::Turns turns_;
  Profile profile_;
  Profiler profiler_;
  std::optional<ColdStart> start_;
  std::optional<ContextSwitch> context_switch_;
  Stream stream_;
  bool is_started_ = false;
  bool is_steady_ = false;
  bool failed_ = false;
};

}  // namespace graphbench::worker
