#include "analysis/trace/step_finder.h"

#include <unordered_map>
#include <utility>

#include "support/mixing.h"

namespace graphbench::trace {
namespace {

std::uint64_t key_of(Work::Kind kind, std::uint64_t which) {
  return mixed(static_cast<std::uint64_t>(kind), which);
}

/// If graphs that are each launched once go on coming until the end, the program builds another for
/// each step. They then get one key.
void unite_changing_graphs(std::vector<Work>& calls) {
  std::vector<Work*> launches;
  std::unordered_map<std::uint64_t, std::size_t> counts;
  for (Work& call : calls) {
    if (call.kind != Work::Kind::graph) continue;
    launches.push_back(&call);
    ++counts[call.key];
  }
  std::vector<std::size_t> lone;
  for (std::size_t place = 0; place < launches.size(); ++place) {
    if (counts[launches[place]->key] == 1) lone.push_back(place);
  }
  if (!goes_on_until(lone, launches.size())) return;
  for (const std::size_t place : lone) launches[place]->key = key_of(Work::Kind::graph, 1);
}

}  // namespace

void StepFinder::add(const ThreadEvent& event, std::uint64_t launched) {
  if (event.result != 0) return;
  const Call call = event.call();
  has_loaded_ |= event.phase() == Call::module || call == Call::unload;
  if (call == Call::unload) unloaded_after_ = calls_.size();
  if (event.info().loads_module()) drop_trials();
  has_built_ |= call == Call::instantiate;
  // What comes before a program's first graph is no part of a loop that launches graphs.
  if (call == Call::instantiate && !std::exchange(has_graphs_, true)) search(0);
  if (call == Call::begin_capture) drop_preparation_of_capture();
  if (event.has(TraceEvent::kCaptured)) return;

  const auto add_as = [&](Work::Kind kind, std::uint64_t which) {
    add_work({.key = key_of(kind, which),
              .executable = static_cast<std::uint32_t>(mixed(event.subject)),
              .kind = kind,
              .loads = event.has(TraceEvent::kFirstUse),
              .began = event.began,
              .ended = event.ended});
  };
  if (call == Call::kernel) add_as(Work::Kind::kernel, launched);
  if (call == Call::launch) add_as(Work::Kind::graph, launched);
  const bool is_copy = call == Call::copy || call == Call::blocking_copy;
  if (call == Call::host_function) add_as(Work::Kind::host_function, event.function);
  if (call == Call::memset || is_copy) {
    const bool may_reach_host = is_copy && !event.info().name.starts_with("cuMemcpyDtoD");
    add_as(may_reach_host ? Work::Kind::copy : Work::Kind::other, event.function);
  }
  if (call != Call::wait && call != Call::blocking_copy) return;
  // The waits of two threads follow each other by chance, which says nothing about a loop.
  const bool is_same_thread = std::exchange(last_waiting_thread_, event.thread) == event.thread;
  add_as(is_idle_ && is_same_thread ? Work::Kind::idle_wait : Work::Kind::wait, event.function);
}

// PyTorch waits for the device and launches a kernel before it captures. That is no part of a loop.
void StepFinder::drop_preparation_of_capture() {
  if (calls_.size() < 3 || calls_.back().kind != Work::Kind::kernel) return;
  const Work& wait = calls_[calls_.size() - 2];
  if (!wait.waits() || wait.key != key_of(wait.kind, function_id("cuCtxSynchronize"))) return;
  calls_.resize(calls_.size() - 2);
  is_idle_ = calls_.back().waits();
}

// An autotuner loads a kernel, times it by waiting for an event, unloads it, and loads the next.
// Such a trial is no part of a loop, and nor are those of library kernels just before it.
void StepFinder::drop_trials() {
  constexpr std::size_t kMostCallsWithNoEvent = 64;
  constexpr std::ptrdiff_t kFewestWaits = 3;
  if (unloaded_after_ <= trials_sought_to_) return;
  const std::size_t end = std::min(unloaded_after_, calls_.size());
  std::size_t first = end;
  std::size_t event = end;
  for (std::size_t place = end;
       place-- > trials_sought_to_ && event - place <= kMostCallsWithNoEvent;) {
    const Work& call = calls_[place];
    if (call.kind == Work::Kind::graph || call.kind == Work::Kind::host_function) break;
    if (call.waits() && call.key == key_of(call.kind, function_id("cuEventSynchronize")))
      event = place;
    if (call.follows_load && event < end) first = place;
  }
  const bool is_trial = std::ranges::count_if(std::span(calls_).subspan(first, end - first),
                                              &Work::waits) >= kFewestWaits;
  if (is_trial) {
    calls_.erase(calls_.begin() + static_cast<std::ptrdiff_t>(first),
                 calls_.begin() + static_cast<std::ptrdiff_t>(end));
  }
  unloaded_after_ = trials_sought_to_ = is_trial ? first : end;
}

void StepFinder::add_work(Work work) {
  constexpr std::size_t kMostCalls = 1 << 19;
  is_idle_ = work.waits();
  if (is_marked_) {
    is_marked_work_open_ &= !work.computes();
    if (is_marked_work_open_) marked_->ended = work.end_of_work(marked_->ended);
    is_marked_work_open_ &= !work.waits();
    return;
  }
  work.follows_load = std::exchange(has_loaded_, false);
  work.follows_build = std::exchange(has_built_, false);
  // One kernel that is launched many times in a row is one piece of work, and no loop of steps.
  if (work.kind == Work::Kind::kernel && !calls_.empty() && calls_.back().key == work.key) {
    calls_.back().ended = std::max(calls_.back().ended, work.ended);
    calls_.back().follows_load |= work.follows_load;
    return;
  }
  if (calls_.size() == kMostCalls) search(kMostCalls / 2);
  calls_.push_back(work);
}

void StepFinder::add_marked_step(const TraceEvent& range) {
  if (range.began < ready_ - lag_) return;
  if (marked_ && marked_->ended <= ready_ && pauses_until(range.began, *marked_)) drop_loops();
  Steps& steps = marked_ ? *marked_ : marked_.emplace(Steps{range.began, range.ended});
  steps = {std::min(steps.began, range.began), std::max(steps.ended, range.ended), steps.count + 1};
  is_marked_work_open_ = !is_idle_;
  add_start(range.began);
}

// Marked steps come in the order of their ends, and may overlap. So the starts need sorting.
void StepFinder::add_start(Nanoseconds began) {
  constexpr std::size_t kMostStarts = CallLog::kMostCalls;
  if (starts_.size() == kMostStarts) {
    std::ranges::sort(starts_);
    starts_.erase(starts_.begin(), starts_.begin() + kMostStarts / 2);
    starts_whole_from_ = starts_.front();
  }
  if (began >= starts_whole_from_) starts_.push_back(began);
}

void StepFinder::begin_at(Nanoseconds ready, Nanoseconds lag) {
  ready_ = ready;
  lag_ = lag;
  if (!marked_ || marked_->began < ready - lag) drop_loops();
}

void StepFinder::drop_loops() {
  has_loop_before_ready_ = marked_ || !loops_.empty();
  marked_.reset();
  is_marked_work_open_ = false;
  loops_.clear();
  earlier_loops_.clear();
  starts_.clear();
}

bool StepFinder::pauses_until(Nanoseconds next_start, const Steps& steps) const {
  return static_cast<double>(next_start - ready_ - lag_) > steps.mean();
}

bool StepFinder::follows_ready(const Steps& steps) const {
  if (steps.began >= ready_) return true;
  const auto next = std::ranges::lower_bound(steps.starts, ready_);
  return steps.began >= ready_ - lag_ &&
         (next == steps.starts.end() || !pauses_until(*next, steps));
}

std::optional<StepLoop> StepFinder::find_loop_once_ready() {
  unite_changing_graphs(calls_);
  std::optional<StepLoop> found = find_step_loop(calls_);
  if (found && follows_ready(found->steps)) return found;
  has_loop_before_ready_ |= found.has_value();
  const auto is_warm_up = [&](const Work& call) { return call.began < ready_; };
  return std::erase_if(calls_, is_warm_up) > 0 ? find_step_loop(calls_) : std::nullopt;
}

void StepFinder::take_starts(StepLoop& loop) {
  for (const Nanoseconds began : std::exchange(loop.steps.starts, {})) {
    if (loops_.empty() || began >= loops_.back().steps.ended) add_start(began);
  }
}

void StepFinder::note_earlier_loop(const StepLoop& loop) {
  const auto from = [&](Nanoseconds moment) {
    return std::ranges::find_if(calls_, [&](const Work& call) { return call.began >= moment; });
  };
  if (std::optional<StepLoop> earlier =
          find_step_loop({from(std::min(ready_, loop.steps.began)), from(loop.steps.began)})) {
    take_starts(*earlier);
    earlier_loops_.push_back(std::move(*earlier));
  }
}

void StepFinder::search(std::size_t kept) {
  std::optional<StepLoop> found = find_loop_once_ready();
  if (found) take_starts(*found);
  if (found && (loops_.empty() || found->steps.began >= loops_.back().steps.ended)) {
    note_earlier_loop(*found);
    loops_.push_back(*found);
  } else if (found && found->steps.ended > loops_.back().steps.ended) {
    // The loop of the last search continues. It keeps its anchor for as long as that call recurs.
    StepLoop& loop = loops_.back();
    const auto later_anchors = [&](std::uint64_t key) {
      return std::ranges::count_if(calls_, [&](const Work& call) {
        return call.key == key && call.began >= loop.steps.ended && call.began < found->steps.ended;
      });
    };
    if (later_anchors(loop.key) == 0) loop.key = found->key;
    const std::uint64_t more = later_anchors(loop.key);
    loop.usual_time *= 1 + static_cast<double>(more) / static_cast<double>(loop.steps.count);
    loop.steps = {loop.steps.began, found->steps.ended, loop.steps.count + more};
  }
  calls_.erase(calls_.begin(),
               calls_.end() - static_cast<std::ptrdiff_t>(std::min(kept, calls_.size())));
  unloaded_after_ = trials_sought_to_ = 0;
}

void StepFinder::finish(ProcessSummary& summary) {
  if (!is_marked_) search(0);
  summary.has_loop_before_ready = has_loop_before_ready_;
  std::ranges::sort(starts_);
  const auto with_starts = [&](Steps steps) {
    steps.starts.assign(std::ranges::lower_bound(starts_, steps.began),
                        std::ranges::lower_bound(starts_, steps.ended));
    return steps;
  };
  if (marked_) summary.steps = with_starts(*marked_);
  if (loops_.empty()) return;
  const StepLoop& main = main_loop(loops_, [](const StepLoop& loop) { return loop.steps.ended; });
  summary.steps = with_starts(main.steps);
  earlier_loops_.insert(earlier_loops_.end(), loops_.begin(), loops_.end());
  const StepLoop& longest = *std::ranges::max_element(earlier_loops_, {}, &StepLoop::usual_time);
  if (longest.steps.ended <= main.steps.began) summary.earlier_loop = with_starts(longest.steps);
}

}  // namespace graphbench::trace
