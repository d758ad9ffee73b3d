#include "analysis/audit/steady_phase.h"

#include <algorithm>
#include <set>

#include "analysis/audit/simulation.h"
#include "support/strings.h"

namespace graphbench::audit {
namespace {

using trace::LoggedCall;
using Role = Operation::Role;
using Awaited = Operation::Awaited;

Role role_of(const LoggedCall& call) {
  const Call kind = call.call();
  if (call.result != 0 || call.has(TraceEvent::kCaptured)) return Role::nothing;
  if (kind == Call::record_event) return Role::record_event;
  if (kind == Call::await_event) return Role::await_event;
  return kind == Call::launch || (kind >= Call::kernel && kind <= Call::blocking_copy)
             ? Role::work
             : Role::nothing;
}

Awaited awaited_by(const LoggedCall& call) {
  if (call.result != 0 || call.has(TraceEvent::kCaptured)) return Awaited::nothing;
  if (call.function == function_id("cuEventSynchronize")) return Awaited::event;
  if (call.function == function_id("cuCtxSynchronize") ||
      call.function == function_id("cuMemFree") || call.function == function_id("cuMemFreeHost"))
    return Awaited::device;
  return call.call() == Call::wait || call.call() == Call::blocking_copy || call.copies_to_pageable
             ? Awaited::stream
             : Awaited::nothing;
}

HostActivity activity_of(const Operation& operation) {
  if (operation.waits() && operation.kind != Call::free) return HostActivity::waiting;
  if (operation.call->phase() == Call::module) return HostActivity::other_calls;
  if (operation.role != Role::nothing) return HostActivity::launching;
  return is_graph_call(operation.kind) || operation.call->has(TraceEvent::kCaptured)
             ? HostActivity::building
             : HostActivity::other_calls;
}

/// Where CUPTI gave no time for a graph, the launches that the tap timed stand in.
class WorkTimer {
 public:
  WorkTimer(const trace::CallLog& log, const trace::WorkTimes& times) : log_(log), times_(times) {
    std::unordered_map<std::uint64_t, trace::Durations> samples;
    for (const LoggedCall& call : log.calls()) {
      if (call.call() == Call::device_time && call.content != 0)
        samples[call.content].add(static_cast<Nanoseconds>(call.amount));
    }
    // If the GPU was idle, a sample also includes the launch call and the recording of an event.
    for (const auto& [content, durations] : samples)
      sampled_[content] = std::max(durations.median() - 2 * kPlainLaunch, 0.0);
  }

  [[nodiscard]] std::optional<double> time_of(const LoggedCall& call) const {
    const Call kind = call.call();
    if (kind == Call::launch) {
      const std::optional<double> traced = times_.find(work_key(kind, call.content, 0));
      return traced || !sampled_.contains(call.content) ? traced : sampled_.at(call.content);
    }
    if (kind == Call::host_function) return 0;
    if (kind == Call::memset) return times_.find(work_key(kind, 0, 0));
    if (kind != Call::kernel) return times_.find(work_key(Call::copy, 0, call.amount));
    const trace::KernelName* name = log_.kernel(call.subject);
    return name != nullptr ? times_.find(work_key(kind, name->hash, call.amount)) : std::nullopt;
  }

 private:
  const trace::CallLog& log_;
  const trace::WorkTimes& times_;
  std::unordered_map<std::uint64_t, double> sampled_;
};

Operations operations_within(const trace::CallLog& log, const std::vector<Nanoseconds>& bounds,
                             const trace::WorkTimes& times) {
  const WorkTimer timer(log, times);
  std::unordered_map<std::uint64_t, std::uint32_t> streams;
  std::unordered_map<std::uint64_t, std::uint32_t> events;
  Operations operations;
  for (const LoggedCall& call : log.calls()) {
    if (call.began < bounds.front() || call.began >= bounds.back() || call.call() >= Call::add_node)
      continue;
    Operation& added = operations.emplace_back(Operation{
        .call = &call, .kind = call.call(), .role = role_of(call), .awaits = awaited_by(call)});
    added.activity = activity_of(added);
    added.step = static_cast<std::uint32_t>(std::ranges::upper_bound(bounds, call.began) -
                                            bounds.begin() - 1);
    // Handle 1 is another name for the null stream, and 2 is each thread's own.
    std::uint64_t stream = call.object == 1 ? 0 : call.object;
    if (stream == 2) stream = ~static_cast<std::uint64_t>(call.thread);
    if (added.role != Role::nothing || added.awaits == Awaited::stream)
      added.stream = streams.try_emplace(stream, streams.size()).first->second;
    if (added.role > Role::work || added.awaits == Awaited::event)
      added.event = events.try_emplace(call.subject, events.size()).first->second;
    if (added.role != Role::work) continue;
    const std::optional<double> time = timer.time_of(call);
    added.is_timed = time.has_value();
    added.work = time.value_or(0);
    added.pause = added.kind == Call::launch ? kPauseBeforeGraph : kPauseOnStream;
  }
  std::ranges::stable_sort(operations, {}, [](const Operation& each) { return each.call->began; });
  return operations;
}

void divide_host_time(Operations& operations, const std::vector<Nanoseconds>& bounds) {
  std::set<int> working_threads;
  for (const Operation& each : operations) {
    if (each.role == Role::work) working_threads.insert(each.call->thread);
  }
  Nanoseconds next_work = bounds.back();
  for (std::size_t place = operations.size(); place > 0; --place) {
    Operation* each = &operations[place - 1];
    const bool is_beside_work = next_work < std::min(each->call->ended, bounds.back());
    if (is_beside_work) each->awaits = Awaited::nothing;
    each->took =
        static_cast<double>(is_beside_work ? next_work - each->call->began : each->call->took());
    // A thread that launches nothing, such as a monitor, holds the steps up only where they wait
    // for it.
    const bool is_aside = !working_threads.contains(each->call->thread) &&
                          (is_beside_work || each->kind == Call::query);
    if (is_aside) each->took = 0;
    if (each->role == Role::work) next_work = each->call->began;
  }
  Nanoseconds now = bounds.front();
  for (Operation& each : operations) {
    const Nanoseconds began = std::max(now, each.call->began);
    const Nanoseconds ended =
        std::clamp(each.call->began + static_cast<Nanoseconds>(each.took), began, bounds.back());
    each.gap = static_cast<double>(began - now);
    each.took = static_cast<double>(ended - began);
    now = ended;
  }
}

/// torch.cuda.graph() first waits for the device, empties PyTorch's cache, and launches two kernels
/// that prepare random numbers.
std::size_t start_of_pytorch_capture(const Operations& operations, std::size_t capture,
                                     std::size_t earliest) {
  int kernels = 0;
  for (std::size_t place = capture; place > earliest && kernels <= 2; --place) {
    const Operation& before = operations[place - 1];
    if (before.call->function == function_id("cuCtxSynchronize")) return place - 1;
    if (before.kind == Call::launch || before.kind == Call::wait) break;
    kernels += before.is_eager_kernel() ? 1 : 0;
  }
  return capture;
}

/// A build ends with the last call that makes or destroys a graph before the GPU gets other work.
GraphBuild build_from(const Operations& operations, std::size_t first) {
  GraphBuild build{first, first + 1};
  bool is_capturing = false;
  for (std::size_t place = first; place < operations.size(); ++place) {
    const Operation& each = operations[place];
    if (each.call->thread != operations[first].call->thread) continue;
    const bool begins_another = each.kind == Call::begin_capture || each.kind == Call::instantiate;
    if ((each.role == Role::work && !is_capturing) ||
        (build.instantiation != nullptr && begins_another))
      break;
    if (each.kind == Call::begin_capture || each.kind == Call::end_capture)
      is_capturing = each.kind == Call::begin_capture && each.call->result == 0;
    if (each.kind == Call::instantiate) build.instantiation = each.call;
    if (each.kind == Call::update && each.call->result != 0) build.failed_update = each.call;
    if (each.activity == HostActivity::building) build.end = place + 1;
  }
  return build;
}

std::vector<GraphBuild> find_builds(Operations& operations, bool is_pytorch) {
  std::vector<GraphBuild> builds;
  std::size_t earliest = 0;
  for (std::size_t place = 0; place < operations.size(); ++place) {
    const Operation& first = operations[place];
    if (first.kind != Call::begin_capture && first.kind != Call::instantiate &&
        (first.kind != Call::update || first.call->result == 0))
      continue;
    GraphBuild build = build_from(operations, place);
    if (is_pytorch && first.kind == Call::begin_capture)
      build.begin = start_of_pytorch_capture(operations, place, earliest);
    bool is_beside_work = false;
    for (std::size_t part = build.begin; part < build.end; ++part) {
      Operation& each = operations[part];
      if (each.call->thread == first.call->thread) each.activity = HostActivity::building;
      is_beside_work |= each.computes() && each.activity != HostActivity::building;
    }
    if (first.step > 0 && !is_beside_work) builds.push_back(build);
    earliest = build.end;
    place = build.end - 1;
  }
  return builds;
}

}  // namespace

SteadyPhase::SteadyPhase(const trace::ProcessSummary& traced, const trace::WorkTimes& times)
    : process(traced),
      bounds(std::ranges::lower_bound(traced.steps->starts, traced.log.whole_from()),
             traced.steps->starts.end()) {
  bounds.push_back(traced.steps->ended);
  operations = operations_within(traced.log, bounds, times);
  divide_host_time(operations, bounds);
  builds = find_builds(operations, framework() == "PyTorch");
  fit_to_waits(operations);
}

std::string SteadyPhase::framework() const {
  return value_in(process.notes, kFrameworkNote);
}

const trace::GraphContent* SteadyPhase::graph_of(const LoggedCall& call) const {
  const auto found = process.contents.find(call.content);
  return found != process.contents.end() ? &found->second : nullptr;
}

}  // namespace graphbench::audit
