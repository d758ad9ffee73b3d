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

  [[nodiscard]] bool allows(std::size_t done, Nanoseconds spent) const {
    return done < least || (done < most && spent < duration);
  }
};

// A graph's launches are steady from the third.
constexpr RepeatLimits kWarmUp{2, 100, 3 * kMillisecond};
// The timed iterations come in slices, with the controls and the partner's turn in between.
constexpr RepeatLimits kSlices{5, 25, 25 * kMillisecond};
constexpr RepeatLimits kSlice{1, 40, kMillisecond};
// A large row has fewer, longer slices, because its control takes milliseconds itself.
constexpr RepeatLimits kSlicesOfLargeRow{5, 5, 0};
constexpr RepeatLimits kSliceOfLargeRow{1, 200, 5 * kMillisecond};
// Reading the CPU clock would disturb a span shorter than this, so its CPU time is taken in
// separate iterations.
constexpr double kLongSpanNs = kMillisecond;
constexpr RepeatLimits kCpuTimed{1, 100, 3 * kMillisecond};
constexpr RepeatLimits kOnce{1, 1, 0};
constexpr std::size_t kLeastForP99 = 100;

std::vector<Stopwatch> repeat(const Trial::Iteration& iteration, const RepeatLimits& limits,
                              bool reads_cpu = false) {
  std::vector<Stopwatch> watches;
  watches.reserve(limits.most);
  const Nanoseconds began = monotonic_now();
  while (limits.allows(watches.size(), monotonic_now() - began)) {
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
  std::size_t iterations = warm_up.size();
  const bool is_large = controls_ && controls_->is_large();
  RepeatLimits limits = is_large ? kSlicesOfLargeRow : kSlices;
  // The thread is pinned only after the warm-up, because a thread that the driver starts there
  // would inherit the pinning.
  std::optional<protocol::PinnedThread> pinned;
  if (turns_ != nullptr && turns_->has_partner()) {
    pinned.emplace(turns_->core());
    limits.most *= length_in_turns_;
    limits.duration = kSlices.duration * length_in_turns_;
  }
  // What runs between slices leaves the caches cold, so each slice begins with an untimed
  // iteration. A long span needs none after the small control alone, whose effect is too slight to
  // show.
  const bool warms_each_slice = pinned || is_large || (controls_ && !is_long);
  std::vector<Stopwatch> timed;
  timed.reserve(kSlices.most * kSlice.most * length_in_turns_);
  Nanoseconds spent = 0;
  while (limits.allows(slices_ns_.size(), spent)) {
    if (pinned) turns_->begin_slice();
    if (controls_) controls_->time_once();
    const Nanoseconds began = monotonic_now();
    if (warms_each_slice) iterations += repeat(iteration, kOnce).size();
    const auto slice = repeat(iteration, is_large ? kSliceOfLargeRow : kSlice, is_long);
    spent += monotonic_now() - began;
    std::ranges::copy(slice, std::back_inserter(timed));
    std::ranges::transform(slice, std::back_inserter(slices_ns_.emplace_back()),
                           [](const Stopwatch& watch) { return *watch.value_ns(); });
  }
  if (controls_) controls_->time_once();
  const auto cpu_timed = is_long ? std::vector<Stopwatch>() : repeat(iteration, kCpuTimed, true);
  phases_.enter("Check");

  cpu_ns_ = cpu_time_ns(is_long ? timed : cpu_timed);
  return static_cast<unsigned>(iterations + timed.size() + cpu_timed.size());
}

void Trial::take_turns(protocol::Turns* turns, std::size_t rows_in_process) {
  constexpr std::size_t kRowsWorthOfTime = 40;
  constexpr std::size_t kLongest = 6;
  turns_ = turns;
  length_in_turns_ = static_cast<unsigned>(std::clamp<std::size_t>(
      kRowsWorthOfTime / std::max<std::size_t>(rows_in_process, 1), 1, kLongest));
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
  if (bytes_) return {.real_ns = *bytes_, .iterations = 1, .counters = counters_};
  if (slices_ns_.empty()) throw std::logic_error("the case never called measure()");
  std::vector<double> times_ns;
  for (const auto& slice : slices_ns_) std::ranges::copy(slice, std::back_inserter(times_ns));
  protocol::Measured sample = summarize(times_ns);
  sample.cpu_ns = cpu_ns_;
  sample.counters.merge(Counters(counters_));
  if (controls_) sample.counters.merge(controls_->counters(slices_ns_));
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
