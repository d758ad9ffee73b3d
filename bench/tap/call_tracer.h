#pragma once

#include "bench/protocol/tap.h"
#include "bench/tap/call_sites.h"
#include "bench/tap/device_timer.h"
#include "bench/tap/device_work.h"
#include "bench/tap/executables.h"
#include "bench/tap/facts.h"
#include "bench/tap/first_uses.h"
#include "bench/tap/graph_contents.h"
#include "bench/tap/profiler.h"
#include "bench/tap/range_names.h"
#include "bench/tap/recorder.h"

namespace graphbench::tap {

/// Turns the calls of one process into events. Any thread may call it. A launch, a copy or a wait
/// usually takes no lock and makes no system call.
class CallTracer {
 public:
  /// Has `on_exit` called when the process exits. Throws std::system_error.
  CallTracer(const std::string& folder, void (*on_exit)());

  CUresult watch(const DriverCall& call);
  void notice_cupti();
  void add_range(const std::string& name, Nanoseconds began, Nanoseconds ended, bool is_nested);
  void at_exit();
  /// It takes no lock, and allocates nothing.
  void notice_fork() {
    if (has_begun_) trace_.count_fork();
  }

  TraceWriter& trace() { return trace_; }

 private:
  /// `describe` writes the event before the call, and `complete` may add to it afterwards.
  template <typename Describe, typename Complete>
  CUresult trace_call(const DriverCall& call, Describe describe, Complete complete);
  template <typename Complete>
  CUresult pass_on(const DriverCall& call, const TraceEvent& event, Complete complete);
  CUresult pass_on(const DriverCall& call, const TraceEvent& event);
  /// Passes the call on, and traces the event that the table of functions describes for it.
  CUresult pass_on(const DriverCall& call, std::uint8_t flags = 0);
  /// Runs `work`, and traces the CPU time that it took as part of a phase of the start.
  void time_phase(Call phase, const std::function<void()>& work);
  CUresult pass_on_in_phase(const DriverCall& call, const TraceEvent& event);

  CUresult initialize(const DriverCall& call);
  CUresult create_context(const DriverCall& call);
  CUresult load_code(const DriverCall& call);
  bool is_first_use(const DriverCall& call);
  [[nodiscard]] std::uint8_t capture_flag(const DriverCall& call) const;
  CUresult wait(const DriverCall& call);
  CUresult allocate(const DriverCall& call);

  [[nodiscard]] std::optional<Memory> memory_if_asked() const;
  void add_growth(std::uint64_t handle, std::optional<Memory> before);
  CUresult begin_capture(const DriverCall& call);
  CUresult end_capture(const DriverCall& call);
  CUresult instantiate(const DriverCall& call);
  CUresult launch(const DriverCall& call);
  CUresult update(const DriverCall& call);
  CUresult destroy_executable(const DriverCall& call);

  TraceWriter trace_;
  void (*on_exit_)();
  Captures captures_;
  Conditionals conditionals_;
  CacheFolders cache_folders_;
  GraphContents contents_{trace_, conditionals_};
  RangeNames range_names_{trace_};
  DeviceTimer device_timer_{trace_, captures_};
  Profiler profiler_;
  std::optional<Recorder> recorder_;
  std::optional<DeviceWork> device_work_;
  bool reads_memory_ = environment_variable(protocol::kTapMemoryVariable).has_value();
  bool counts_code_ = environment_variable(protocol::kTapCodeVariable).has_value();
  std::atomic<bool> has_begun_ = false;
  std::atomic<bool> has_context_ = false;
  std::atomic<bool> has_exited_ = false;
  std::atomic<std::uint32_t> instantiations_ = 0;
  /// Has a bit set for each phase of the start that has been timed at least once.
  std::atomic<unsigned> phases_ = 0;
  Executables executables_;
  FirstUses first_uses_;
  CallSites sites_{trace_};
};

}  // namespace graphbench::tap
