#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/worker/cuda_handles.h"
#include "bench/worker/phases.h"

namespace graphbench::worker {

/// Where a row lies on its case's axes: keys and values, in the order of the name.
using Point = std::vector<std::pair<std::string, std::string>>;

/// Throws std::logic_error if the point has no such axis.
const std::string& axis_text(const Point& point, std::string_view key);

/// Marks the timed part of one iteration.
class Stopwatch {
 public:
  explicit Stopwatch(bool reads_cpu) : reads_cpu_(reads_cpu) {}

  template <typename Work>
  void time(Work work) {
    const Nanoseconds cpu_begin = reads_cpu_ ? process_cpu_now() : 0;
    const Nanoseconds begin = monotonic_now();
    work();
    value_ns_ = static_cast<double>(monotonic_now() - begin);
    if (reads_cpu_) cpu_ns_ = static_cast<double>(process_cpu_now() - cpu_begin);
  }

  /// Reports this in place of the host's time, as when the device timed the work.
  void report(double nanoseconds) { value_ns_ = nanoseconds; }

  /// After time(), if that covered `count` pieces of work and the figure is for one.
  void divide(unsigned count) {
    value_ns_ = value_ns_.value() / count;
    cpu_ns_ /= count;
  }

  [[nodiscard]] std::optional<double> value_ns() const { return value_ns_; }
  [[nodiscard]] double cpu_ns() const { return cpu_ns_; }

 private:
  bool reads_cpu_;
  std::optional<double> value_ns_;
  double cpu_ns_ = 0;
};

/// One process's run of one row. A case's body sets its work up, calls measure() once, and checks
/// that the work was done.
class Trial {
 public:
  using Iteration = std::function<void(Stopwatch&)>;

  /// `reset_gpu` is called before each measurement; see ContextSwitch.
  Trial(Point point, Phases& phases, const Stream& stream, std::function<void()> reset_gpu)
      : point_(std::move(point)),
        phases_(phases),
        stream_(stream),
        reset_gpu_(std::move(reset_gpu)) {}

  /// The one stream that all cases of the process use.
  [[nodiscard]] const Stream& stream() const { return stream_; }

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] const std::string& text(std::string_view key) const {
    return axis_text(point_, key);
  }
  [[nodiscard]] unsigned number(std::string_view key) const;

  /// Warms up, then repeats `iteration`. Returns how often it ran in all, for checking counts.
  unsigned measure(const Iteration& iteration);

  /// In place of measure(), for a case whose name ends in "Bytes".
  void record_bytes(double bytes) { bytes_ = bytes; }

  /// Runs `body` on a trial whose measure() makes one iteration and keeps no time.
  void rehearse(const std::function<void(Trial&)>& body);
  [[nodiscard]] bool is_rehearsal() const { return is_rehearsal_; }

  /// The median and its counters. Throws if the body never measured.
  [[nodiscard]] protocol::Sample sample() const;

 private:
  Point point_;
  Phases& phases_;
  const Stream& stream_;
  std::function<void()> reset_gpu_;
  bool is_rehearsal_ = false;
  std::vector<double> values_ns_;
  double cpu_ns_ = 0;
  std::optional<double> bytes_;
};

/// Times launch and synchronize, then replays the graph with no synchronize in between. Returns the
/// number of launches, for a graph that counts its own work.
unsigned measure_round_trips(Trial& trial, const GraphExec& exec);

}  // namespace graphbench::worker
