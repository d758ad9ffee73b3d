#pragma once

#include <array>
#include <map>

#include "bench/process/activity.h"
#include "bench/targets/python_reader.h"

namespace graphbench::runner {

/// Looks at all processes of a user's program now and then, for the account of its start.
class HostSampler {
 public:
  /// `command` is the pid of the program's first process. Returns when to look again. The looks
  /// become ever rarer, because nothing says when a start is over.
  Nanoseconds look(int command);

  /// Call this only once.
  trace::HostLog finish() { return std::move(log_); }

 private:
  struct Watched {
    /// The process's index in the log.
    std::size_t place = 0;
    std::optional<PythonReader> python;
    /// How many looks there have been since the process's last exec.
    unsigned looks = 0;
    Nanoseconds cpu = 0;
    Nanoseconds last_used_cpu = 0;
    std::uint64_t bytes_read = 0;
  };

  void find_processes();
  trace::ThreadState state_of_thread(const Activity& activity, Watched& process) const;
  void read_python(int pid, Watched& process, trace::HostState& state);
  void look_at(const Activity& activity, Watched& process);

  trace::HostLog log_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> stack_numbers_;
  std::map<int, Watched> watched_;
  /// The machine's processes at the last look, in order.
  std::vector<int> listed_;
  /// The command's parent, which adopts the orphans.
  int reaper_ = 0;
  Nanoseconds first_look_ = 0;
  Nanoseconds last_look_ = 0;
  Nanoseconds now_ = 0;
  std::size_t looks_ = 0;
  /// The CPU time of the latest looks.
  std::array<Nanoseconds, 4> latest_work_{};
};

}  // namespace graphbench::runner
