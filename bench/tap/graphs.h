#pragma once

#include <cuda.h>

#include <map>
#include <mutex>
#include <unordered_map>

#include "bench/tap/log_file.h"

namespace graphbench::tap {

/// Memory in use, or the growth of it.
struct Memory {
  std::int64_t device = 0;
  std::int64_t host = 0;

  /// Nothing if it cannot be read.
  static std::optional<Memory> now();
};

/// Numbers the program's executable graphs in the order of their instantiation, and logs their
/// times. Any thread may call it.
class Graphs {
 public:
  struct Launch {
    std::uint32_t number = 0;
    bool is_first = false;
    /// Whether this launch is one of the few whose time on the device is taken.
    bool is_sampled = false;
    /// How many launches may follow it before the next of those.
    std::uint32_t plain_launches_left = 0;
  };

  explicit Graphs(const LogFile& log) : log_(log) {}

  void begin_capture(CUstream stream, Nanoseconds began, std::optional<Memory> in_use);
  /// `graph` is null if the capture failed.
  void end_capture(CUstream stream, CUgraph graph, Nanoseconds ended, std::optional<Memory> in_use);
  [[nodiscard]] bool is_capturing() const { return is_capturing_; }

  /// Returns the graph's number.
  std::uint32_t add(CUgraphExec executable, CUgraph graph, Nanoseconds took);
  [[nodiscard]] std::uint32_t number_of(CUgraphExec executable);
  /// `graph` is the one that it was updated from, if there is one.
  void add_update(std::uint32_t number, CUgraph graph, Nanoseconds took);
  /// Also takes in the thread's pending launches.
  Launch begin_launch(CUgraphExec executable, protocol::ThreadLog& thread);
  /// Takes in when the last plain launch began, from which the next step counts.
  void note_last_launch(std::uint32_t number, Nanoseconds began);
  void end_launch(const Launch& launch, Nanoseconds began, Nanoseconds took);
  void add_device_time(std::uint32_t number, Nanoseconds took);
  void add_memory(std::uint32_t number, std::optional<Memory> before, std::optional<Memory> after);

  void forget(CUgraph graph);
  void forget(CUgraphExec executable);
  void note_own_profiler(protocol::ThreadLog& thread);

 private:
  struct Capture {
    Nanoseconds time = 0;
    std::optional<Memory> memory;
  };

  struct Executable {
    std::uint32_t number = 0;
    /// As the graph's entry counts launches.
    std::uint64_t next_sample = 0;
    bool has_been_launched = false;
  };

  /// Gives a graph the capture that made it, if one did.
  void take_capture(CUgraph graph, protocol::GraphLog& entry);

  const LogFile& log_;
  std::mutex mutex_;
  /// The start of each, by its stream.
  std::map<const void*, Capture> open_captures_;
  std::atomic<bool> is_capturing_ = false;
  /// What each took, until its graph is used.
  std::map<CUgraph, Capture> captured_;
  std::unordered_map<CUgraphExec, Executable> executables_;
  /// By number. It is 0 until the second, since the first is no ordinary step.
  std::array<Nanoseconds, 1 + protocol::ProcessLog::kMostGraphs> last_launches_{};
};

}  // namespace graphbench::tap
