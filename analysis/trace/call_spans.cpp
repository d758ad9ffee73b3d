#include "analysis/trace/call_spans.h"

#include <algorithm>
#include <optional>

namespace graphbench::trace {
namespace {

/// The host's work between two launches is part of launching them, if it is shorter than this.
constexpr Nanoseconds kShortGap = kMillisecond;

std::optional<StartPart> part_of_call(const TraceEvent& event, StartPart before) {
  // A smaller copy takes no time of its own, but may wait for kernels.
  constexpr std::uint64_t kLargeCopy = 64 << 10;
  if (event.phase() == Call::module) return StartPart::modules;
  if (event.has(TraceEvent::kCaptured)) return std::nullopt;
  switch (event.call()) {
    case Call::attach:
    case Call::init:
      return StartPart::init;
    case Call::context:
      return StartPart::context;
    case Call::allocate:
    case Call::free:
      return StartPart::allocating;
    case Call::pin:
      return StartPart::pinning;
    case Call::instantiate:
    case Call::upload:
    case Call::update:
      return StartPart::instantiation;
    case Call::copy:
    case Call::blocking_copy:
      return event.amount >= kLargeCopy ? StartPart::copying : StartPart::warm_up;
    case Call::wait:
      return before == StartPart::copying ? before : StartPart::warm_up;
    case Call::kernel:
    case Call::launch:
    case Call::memset:
    case Call::host_function:
      return StartPart::warm_up;
    default:
      return std::nullopt;
  }
}

}  // namespace

void CallSpans::follow_capture(const ThreadEvent& event) {
  if (event.call() == Call::begin_capture && event.result == 0 && open_captures_.size() < kMost)
    open_captures_[event.object] = event.began;
  if (event.call() != Call::end_capture || captures_.size() == kMost) return;
  if (const auto open = open_captures_.extract(event.object))
    captures_.push_back({open.mapped(), event.ended, event.thread, StartPart::capture});
}

void CallSpans::add(const ThreadEvent& event) {
  follow_capture(event);
  if (calls_.size() == kMost) return;
  const auto known = threads_.find(event.thread);
  CallSpan* last = known != threads_.end() ? &calls_[known->second.last] : nullptr;
  if (event.call() == Call::cpu_time && last != nullptr && known->second.may_have_compiled) {
    // Loading is mostly system time or waiting. Compiling is user time, even on a busy host.
    const auto eighth = static_cast<std::uint64_t>(last->ended - last->began) / 8;
    if (event.object > std::max(event.amount, eighth)) last->part = StartPart::compiling;
    known->second.may_have_compiled = false;
  }
  const std::optional<StartPart> part =
      part_of_call(event, last != nullptr ? last->part : StartPart::warm_up);
  if (!part) return;
  const bool is_wait = event.call() == Call::wait && event.took() >= kShortGap;
  if (last != nullptr && *part == StartPart::warm_up && last->part == *part && !is_wait &&
      !last->is_wait && event.began - last->ended < kShortGap) {
    last->ended = std::max(last->ended, event.ended);
    return;
  }
  threads_[event.thread] = {calls_.size(), event.has(TraceEvent::kHasDriversCompiler)};
  calls_.push_back({event.began, event.ended, event.thread, *part, is_wait});
}

}  // namespace graphbench::trace
