#pragma once

#include "analysis/doctor/evidence.h"
#include "bench/runner/activity.h"

namespace graphbench::doctor {

/// Reads from /proc what each thread of a process is doing. It leaves out the files that need the
/// process's memory map, whose lock a stalled driver call may hold.
class ThreadSampler {
 public:
  void sample(int pid, const std::string& phase);

  [[nodiscard]] const std::vector<ThreadView>& views() const { return views_; }
  /// The CPU time of all threads between the samples of a phase.
  [[nodiscard]] Clocks spent_in(const std::string& phase) const;
  /// What could not be read, and why.
  [[nodiscard]] const Context& unread() const { return unread_; }

 private:
  std::string read(const std::string& folder, const std::string& file);
  void add(const ThreadView& view);

  std::vector<ThreadView> views_;
  std::map<std::string, Clocks> by_phase_;
  /// By phase and thread.
  std::map<std::pair<std::string, int>, Clocks> previous_;
  Context unread_;
};

}  // namespace graphbench::doctor
