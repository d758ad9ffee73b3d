#include "analysis/trace/reducer.h"

#include <cstdlib>

#include "support/strings.h"

namespace graphbench::trace {
namespace {

constexpr std::array kStartupPhases = {Call::attach, Call::init, Call::context, Call::module};

/// Over two years, and so far below the largest number that no sum of times can overflow.
constexpr std::uint64_t kLongestTime = std::uint64_t{1} << 56;

Clocks cpu_time_in(const TraceEvent& event, Nanoseconds wall) {
  return {wall, static_cast<Nanoseconds>(event.object), static_cast<Nanoseconds>(event.amount)};
}

Nanoseconds capped(Nanoseconds time) {
  return std::min<Nanoseconds>(time, kLongestTime);
}

}  // namespace

bool is_plausible(const TraceEvent& event) {
  constexpr Nanoseconds kLatest = Nanoseconds{1} << 59;
  if (event.function == 0 || event.function >= kDriverFunctions.size() || event.began <= 0 ||
      event.ended < event.began || event.ended > kLatest)
    return false;
  const bool holds_times = event.call() == Call::cpu_time || event.call() == Call::driver_entered ||
                           event.call() == Call::device_time;
  return !holds_times || std::max(event.object, event.amount) < kLongestTime;
}

Reducer::Reducer(ReducerOptions options)
    : options_(std::move(options)),
      graphs_(options_.keeps_builds_apart),
      steps_(!options_.step_range.empty()) {}

void Reducer::add_note(std::string_view note) {
  const std::size_t equals = note.find('=');
  if (equals == std::string_view::npos) return;
  const std::string key(note.substr(0, equals));
  const std::string_view value = note.substr(equals + 1);
  const auto number_after = [&](std::string_view prefix) {
    return std::strtoull(key.c_str() + prefix.size(), nullptr, 10);
  };
  if (summary_.log.add_note(key, value)) return;
  if (key.starts_with(kFactNote)) {
    summary_.facts.emplace(key.substr(kFactNote.size()), value);
  } else if (key.starts_with(kGraphNote)) {
    graphs_.add_content(number_after(kGraphNote), read_graph_note(value));
  } else if (!key.starts_with(kRangeNote)) {
    summary_.notes[key] = value;
  } else if (summary_.range_places.emplace(number_after(kRangeNote), summary_.ranges.size())
                 .second) {
    summary_.ranges.emplace_back(value, Durations());
  }
}

void Reducer::add(const ThreadEvent& event) {
  const Call call = event.call();
  if (event.result != 0 && summary_.fault == 0 &&
      Failure{.cuda_error = event.result}.is_gpu_fault())
    summary_.fault = event.result;
  if (is_startup_call(event.phase())) add_startup_call(event);
  const Nanoseconds stalled = late_loads_.add(event);
  if (stalled > 0) add_to_phase(Call::module, event.ended - stalled, event.ended);
  if (call == Call::range) add_range(event);
  if (call == Call::driver_entered) summary_.driver_entered = cpu_time_in(event, event.began);
  if (call == Call::exit) summary_.exit_began = event.began;
  summary_.has_own_profiler |= call == Call::own_profiler;
  if (call == Call::cpu_time) {
    Clocks& sum = sums_[static_cast<Call>(event.detail)];
    sum = sum + cpu_time_in(event, 0);
    sum = {sum.wall, capped(sum.user), capped(sum.system)};
  }
  if (call == Call::device_work) summary_.work_times.add(event);
  const bool is_first_launch = call == Call::launch && !graphs_.was_launched(event.subject);
  graphs_.add(event, summary_.has_own_profiler);
  count(event);
  if (options_.keeps_calls) {
    summary_.log.add({event, stalled, 0, graphs_.content_of(event), is_first_launch});
    summary_.spans.add(event);
  }
  // cuDNN makes a kernel for each shape, and gives them all one name.
  const KernelName* kernel = call == Call::kernel ? summary_.log.kernel(event.subject) : nullptr;
  const std::uint64_t launched = kernel != nullptr ? kernel->hash : event.subject;
  steps_.add(event, call == Call::launch ? graphs_.graph_of(event.subject).structure : launched);
}

// The peak of live graphs is read at launches. A graph is built before the one that it replaces is
// destroyed, and that brief overlap should not count.
void Reducer::count(const TraceEvent& event) {
  const bool launches = event.call() == Call::launch;
  summary_.counts.add(event, launches ? graphs_.graph_of(event.subject).nodes[0] : 0);
  if (event.result != 0) return;
  if (event.call() == Call::instantiate) ++live_graphs_;
  if (event.call() == Call::destroy_executable) --live_graphs_;
  double& most = summary_.counts[Counted::live_graphs];
  if (launches) most = std::max(most, live_graphs_);
}

void Reducer::add_to_phase(Call phase, Nanoseconds began, Nanoseconds ended) {
  sums_[phase].wall = capped(sums_[phase].wall + ended - began);
  Nanoseconds earlier = 0;
  for (const Call each : kStartupPhases) {
    if (each >= phase) covered_[each].add(began, ended);
    if (sums_.contains(each)) summary_.phases[each].wall = covered_[each].total() - earlier;
    earlier = covered_[each].total();
  }
}

void Reducer::add_startup_call(const TraceEvent& event) {
  const Call phase = event.phase();
  summary_.last_startup_call = std::max(summary_.last_startup_call, event.ended);
  add_to_phase(phase, event.began, event.ended);
  if (phase == Call::init ||
      (phase == Call::context && !summary_.has_context() && summary_.failed_start != Call::init)) {
    summary_.start_error = event.result;
    summary_.failed_start = event.result == 0 ? Call::none : phase;
  }
  if (event.result != 0) return;
  if (phase == Call::context && !summary_.has_context()) summary_.context_made = event.ended;
  if (event.info().loads_module()) {
    ++summary_.modules;
    summary_.module_bytes += event.amount;
  }
}

void Reducer::add_range(const TraceEvent& event) {
  const auto place = summary_.range_places.find(event.subject);
  summary_.has_unnamed_ranges |= place == summary_.range_places.end();
  if (place == summary_.range_places.end()) return;
  auto& [name, durations] = summary_.ranges[place->second];
  durations.add(event.took());
  if (!name.empty() && name == options_.step_range && !event.has(TraceEvent::kNested))
    steps_.add_marked_step(event);
}

ProcessSummary Reducer::finish(ProcessState state) {
  static_cast<ProcessState&>(summary_) = std::move(state);
  if (summary_.notes.contains(kRankNote))
    summary_.rank = static_cast<int>(summary_.count_in(kRankNote));
  // Each call read the CPU time of the whole process, so calls that overlap read it several times.
  for (auto& [phase, clocks] : summary_.phases) {
    const Clocks& sum = sums_[phase];
    const double share = static_cast<double>(clocks.wall) /
                         static_cast<double>(std::max({sum.wall, clocks.wall, Nanoseconds{1}}));
    clocks.user = static_cast<Nanoseconds>(share * static_cast<double>(sum.user));
    clocks.system = static_cast<Nanoseconds>(share * static_cast<double>(sum.system));
  }
  double& most_live = summary_.counts[Counted::live_graphs];
  most_live = std::max(most_live, live_graphs_);
  graphs_.finish(summary_);
  steps_.finish(summary_);
  return std::move(summary_);
}

}  // namespace graphbench::trace
