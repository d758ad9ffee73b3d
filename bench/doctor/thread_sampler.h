#pragma once

#include "bench/doctor/evidence.h"
#include "bench/process/activity.h"
#include "bench/targets/target.h"

namespace graphbench::doctor {

/// Reads from /proc what each thread of a process is doing. It leaves out the files that need the
/// process's memory map, whose lock a stalled driver call may hold.
class ThreadSampler {
 public:
  void sample(const runner::PhaseStatus& status);

  [[nodiscard]] const std::vector<ThreadView>& views() const { return views_; }
  /// By phase: the longest that it was seen to have lasted, and the CPU time between its samples.
  [[nodiscard]] const std::map<std::string, Clocks>& seen() const { return by_phase_; }
  /// The bytes read from storage, by phase.
  [[nodiscard]] const std::map<std::string, std::int64_t>& bytes_read() const {
    return bytes_read_;
  }
  /// What could not be read, and why.
  [[nodiscard]] const Context& unread() const { return unread_; }

 private:
  std::string read(const std::string& folder, const std::string& file);
  void count_bytes_read(int pid, const std::string& phase);
  void add(const ThreadView& view);

  std::vector<ThreadView> views_;
  std::map<std::string, Clocks> by_phase_;
  /// The clocks at the last sample, by phase and thread.
  std::map<std::pair<std::string, int>, Clocks> previous_;
  std::map<std::string, std::int64_t> bytes_read_;
  std::map<int, std::int64_t> bytes_by_process_;
  Context unread_;
};

/// Joins a target's result with the samples that were taken while it ran. `awaits_line` says
/// that the program was to be stopped at the line of --ready.
Start describe_start(const runner::JobResult& result, const ThreadSampler& sampler, bool is_program,
                     bool awaits_line = false);

}  // namespace graphbench::doctor
