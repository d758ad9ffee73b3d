#include "bench/worker/timing/trial.h"

#include <algorithm>

#include "support/descriptive.h"

namespace graphbench::worker {
namespace {

/// Repeats at least `least` times, then until `duration` has passed or `most` is reached.
struct RepeatLimits {
  std::size_t least;
  std::size_t most;
  Nanoseconds duration;
};

// A graph's launches are steady from the third.
constexpr RepeatLimits kWarmUp{2, 100, 3 * kMillisecond};
// The timed iterations come in slices, with the controls and the partner's turn in between.
constexpr int kSlices = 5;
constexpr RepeatLimits kSlice{1, 200, 5 * kMillisecond};
// Reading the CPU clock would disturb a short span, so there it gets iterations of its own.
constexpr double kLongSpanNs = kMillisecond;
constexpr RepeatLimits kCpuTimed{1, 100, 3 * kMillisecond};
constexpr RepeatLimits kOnce{1, 1, 0};
constexpr std::size_t kLeastForP99 = 100;

std::vector<Stopwatch> repeat(const Trial::Iteration& iteration, const RepeatLimits& limits,
                              bool reads_cpu = false) {
  std::vector<Stopwatch> watches;
  watches.reserve(limits.most);
  const Nanoseconds end = monotonic_now() + limits.duration;
  while (watches.size() < limits.least || (watches.size() < limits.most && monotonic_now() < end)) {
    iteration(watches.emplace_back(reads_cpu));
    if (!watches.back().value_ns()) throw std::logic_error("an iteration timed nothing");
  }
  return watches;
}

double median_cpu_ns(const std::vector<Stopwatch>& watches) {
  std::vector<double> times;
  times.reserve(watches.size());
  for (const Stopwatch& watch : watches) times.push_back(watch.cpu_ns());
  return median(times);
}

/// What the stopwatch reads for no work at all.
double cpu_clock_cost_ns() {
  constexpr RepeatLimits kCalibration{15, 15, 0};
  return median_cpu_ns(repeat([](Stopwatch& watch) { watch.time([] {}); }, kCalibration, true));
}

}  // namespace

unsigned Trial::measure(const Iteration& iteration) {
  if (is_rehearsal_) return static_cast<unsigned>(repeat(iteration, kOnce).size());
  prepare_(traced_work_);
  const auto warm_up = repeat(iteration, kWarmUp);
  const bool is_long = *warm_up.back().value_ns() >= kLongSpanNs;
  std::size_t untimed = warm_up.size();
  std::vector<Stopwatch> timed;
  timed.reserve(kSlices * kSlice.most);
  // Not before the warm-up, because a thread that the driver starts there would inherit the core.
  std::optional<protocol::PinnedThread> pinned;
  if (turns_ != nullptr && turns_->has_partner()) pinned.emplace(turns_->core());
  for (int slice = 0; slice < kSlices; ++slice) {
    if (pinned) turns_->begin_slice();
    if (controls_) controls_->time_once();
    // The controls empty the caches, which a short span would show. A partner takes the GPU too.
    if (pinned || (controls_ && !is_long)) untimed += repeat(iteration, kOnce).size();
    std::ranges::copy(repeat(iteration, kSlice, is_long), std::back_inserter(timed));
  }
  const auto cpu_timed = is_long ? std::vector<Stopwatch>() : repeat(iteration, kCpuTimed, true);
  phases_.enter("Check");

  for (const Stopwatch& watch : timed) values_ns_.push_back(*watch.value_ns());
  cpu_ns_ = cpu_time_ns(is_long ? timed : cpu_timed);
  return static_cast<unsigned>(untimed + timed.size() + cpu_timed.size());
}

unsigned Trial::replay(const GraphExec& exec) const {
  if (queues_replays_) return worker::replay(exec, stream_);
  launch(exec, stream_);
  synchronize(stream_);
  return 1;
}

void Trial::rehearse(const std::function<void(Trial&)>& body) {
  phases_.enter("Rehearse");
  Trial rehearsal(point(), phases_, stream_, prepare_);
  rehearsal.is_rehearsal_ = true;
  rehearsal.queues_replays_ = queues_replays_;
  body(rehearsal);
  phases_.enter("Prepare");
}

protocol::Measured Trial::sample() const {
  if (bytes_) return {.real_ns = *bytes_, .iterations = 1};
  if (values_ns_.empty()) throw std::logic_error("the case never called measure()");
  protocol::Measured sample = summarize(values_ns_);
  sample.cpu_ns = cpu_ns_;
  if (controls_) sample.counters.merge(controls_->counters());
  return sample;
}

protocol::Measured summarize(const std::vector<double>& times_ns) {
  protocol::Measured sample{.real_ns = median(times_ns), .iterations = std::ssize(times_ns)};
  sample.counters[kMaxCounter] = std::ranges::max(times_ns) / kMicrosecond;
  if (times_ns.size() >= kLeastForP99) {
    sample.counters[kP99Counter] = quantile(times_ns, 0.99) / kMicrosecond;
  }
  return sample;
}

double cpu_time_ns(const std::vector<Stopwatch>& watches) {
  return std::max(0.0, median_cpu_ns(watches) - cpu_clock_cost_ns());
}

unsigned measure_round_trips(Trial& trial, const GraphExec& exec) {
  const unsigned launches = trial.measure([&](Stopwatch& watch) {
    watch.time([&] {
      launch(exec, trial.stream());
      synchronize(trial.stream());
    });
  });
  return launches + trial.replay(exec);
}

}  // namespace graphbench::worker
