#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/control/control.h"
#include "bench/protocol/turns.h"
#include "bench/worker/cuda/cuda_handles.h"
#include "bench/worker/timing/axes.h"
#include "bench/worker/timing/phases.h"
#include "bench/worker/timing/traced_work.h"

namespace graphbench::worker {

/// Marks the timed part of one iteration.
class Stopwatch {
 public:
  explicit Stopwatch(bool reads_cpu) : reads_cpu_(reads_cpu) {}

  /// If it is called several times, the times add up.
  template <typename Work>
  void time(Work work) {
    const Nanoseconds cpu_begin = reads_cpu_ ? process_cpu_now() : 0;
    const Nanoseconds begin = monotonic_now();
    work();
    const Nanoseconds end = monotonic_now();
    value_ns_ = value_ns_.value_or(0) + static_cast<double>(end - begin);
    if (reads_cpu_) cpu_ns_ += static_cast<double>(process_cpu_now() - cpu_begin);
  }

  /// Reports this in place of the host's time, as when the device timed the work.
  void report(double nanoseconds) { value_ns_ = nanoseconds; }

  /// Call this after time(), if that covered `count` pieces of work and the figure is for one.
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
class Trial : public Axes {
 public:
  using Iteration = std::function<void(Stopwatch&)>;

  /// `prepare` is called before the measurement. It may change the work that a profiler is expected
  /// to have seen so far.
  Trial(Point point, Phases& phases, const Stream& stream, std::function<void(TracedWork&)> prepare)
      : Axes(std::move(point)), phases_(phases), stream_(stream), prepare_(std::move(prepare)) {}

  /// The one stream that all cases of the process use.
  [[nodiscard]] const Stream& stream() const { return stream_; }

  /// Warms up, then repeats `iteration`. Returns how often it ran in all, for checking counts.
  unsigned measure(const Iteration& iteration);

  /// Launches the graph a few more times, untimed, and returns how often. The launches queue up
  /// behind one another, unless forbid_queued_replays() was called.
  [[nodiscard]] unsigned replay(const GraphExec& exec) const;
  void forbid_queued_replays() { queues_replays_ = false; }

  /// Has measure() time controls in between its iterations.
  void add_controls(bool is_large) { controls_.emplace(is_large); }
  /// Has measure() pass the turn between its iterations. A process with few rows then measures each
  /// for longer, because starting the process costs more than the rows do.
  void take_turns(protocol::Turns* turns, std::size_t rows_in_process);
  /// For a case that a switch of GPU context would spoil.
  void stop_taking_turns() { turns_ = nullptr; }

  /// In place of measure(), for a case whose metric is in bytes.
  void record_bytes(double bytes) { bytes_ = bytes; }

  void add_to_counter(const std::string& name, double count) { counters_[name] += count; }

  /// Runs `body` on a trial whose measure() makes one iteration and keeps no time.
  void rehearse(const std::function<void(Trial&)>& body);
  [[nodiscard]] bool is_rehearsal() const { return is_rehearsal_; }

  /// Adds to the work that an attached profiler must show records of.
  void expect_traced(const TracedWork& work) { traced_work_ += work; }
  [[nodiscard]] const TracedWork& traced_work() const { return traced_work_; }

  /// The median and its counters. Throws if the body never measured.
  [[nodiscard]] protocol::Measured sample() const;

 private:
  Phases& phases_;
  const Stream& stream_;
  std::function<void(TracedWork&)> prepare_;
  TracedWork traced_work_;
  bool is_rehearsal_ = false;
  bool queues_replays_ = true;
  Slices slices_ns_;
  Counters counters_;
  double cpu_ns_ = 0;
  std::optional<double> bytes_;
  std::optional<RowControls> controls_;
  protocol::Turns* turns_ = nullptr;
  unsigned length_in_turns_ = 1;
};

/// The median of the times, with their maximum and, if there are enough, their 99th percentile.
protocol::Measured summarize(const std::vector<double>& times_ns);

/// The median CPU time of stopwatches that read the CPU clock, less the cost of reading it.
double cpu_time_ns(const std::vector<Stopwatch>& watches);

/// Times launch and synchronize, and then calls Trial::replay(). Returns the number of launches,
/// for a graph that counts its own work.
unsigned measure_round_trips(Trial& trial, const GraphExec& exec);

}  // namespace graphbench::worker
