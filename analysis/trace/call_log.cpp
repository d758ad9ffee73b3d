#include "analysis/trace/call_log.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace graphbench::trace {

bool CallLog::add_note(std::string_view key, std::string_view value) {
  const std::uint64_t number =
      std::strtoull(std::string(key.substr(key.find('.') + 1)).c_str(), nullptr, 10);
  std::istringstream words{std::string(value)};
  if (key.starts_with(kSiteNote)) {
    sites_[number] = value;
  } else if (key.starts_with(kKernelNote)) {
    KernelName& name = kernels_[number];
    words >> name.hash >> name.symbol;
  } else if (key.starts_with(kFrameNote)) {
    Frame& frame = frames_[number];
    std::getline(words >> frame.position >> frame.function >> std::ws, frame.file, '\0');
    if (frame.function == kNativeFrame) frame.function.clear();
  } else {
    return false;
  }
  return true;
}

void CallLog::add(LoggedCall call) {
  if (call.call() == Call::site) {
    // A site belongs to its thread's last call. Only other threads' calls can come between the two,
    // while the stack is being taken, so the search back is bounded.
    constexpr std::ptrdiff_t kFarthest = 4096;
    const auto last = calls_.rbegin() + std::min(std::ssize(calls_), kFarthest);
    const auto own = std::find_if(calls_.rbegin(), last, [&](const LoggedCall& earlier) {
      return earlier.thread == call.thread;
    });
    if (own == last) return;
    own->site = call.subject;
    own->site_stands_for = std::max(call.detail, 1U);
    return;
  }
  if (call.call() == Call::cpu_time || call.call() == Call::device_work) return;
  if (call.result == 0) follow_memory(call);
  if (calls_.size() == kMostCalls) {
    const auto next =
        calls_.erase(calls_.begin() + kMostCalls / 8, calls_.begin() + kMostCalls / 2);
    whole_from_ = next->ended;
  }
  calls_.push_back(call);
}

void CallLog::follow_memory(LoggedCall& call) {
  if (call.subject == 0) return;
  const Call kind = call.call();
  const bool allocates = kind == Call::allocate || kind == Call::pin;
  // An address that is given out again has been freed, even if no call showed that.
  if (allocates || kind == Call::free) {
    constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 56;
    const auto earlier = allocations_.extract(call.subject);
    const std::uint64_t now = allocates && allocations_.size() < kMostCalls
                                  ? allocations_[call.subject] = std::min(call.amount, kMostBytes)
                                  : 0;
    call.bytes_gained = static_cast<std::int64_t>(now - (earlier ? earlier.mapped() : 0));
  }
  if (kind != Call::copy) return;
  const auto after = allocations_.upper_bound(call.subject);
  call.copies_to_pageable = after == allocations_.begin() ||
                            call.subject - std::prev(after)->first >= std::prev(after)->second;
}

const KernelName* CallLog::kernel(std::uint64_t handle) const {
  const auto found = kernels_.find(handle);
  return found != kernels_.end() ? &found->second : nullptr;
}

std::vector<Frame> CallLog::frames(std::uint64_t site) const {
  std::vector<Frame> stack;
  if (!sites_.contains(site)) return stack;
  std::istringstream numbers(sites_.at(site));
  for (std::uint64_t number = 0; numbers >> number;) {
    if (frames_.contains(number)) stack.push_back(frames_.at(number));
  }
  return stack;
}

std::set<std::string> CallLog::files() const {
  std::set<std::string> all;
  for (const auto& [number, frame] : frames_) all.insert(frame.file);
  return all;
}

void WorkTimes::add(const TraceEvent& event) {
  if (by_key_.size() == CallLog::kMostCalls && !by_key_.contains(event.subject)) return;
  Times& times = by_key_[event.subject];
  times = {times.count + static_cast<double>(event.object),
           times.total + static_cast<double>(event.amount),
           std::max(times.longest,
                    static_cast<double>(std::min<std::uint64_t>(event.detail, event.amount)))};
}

std::optional<double> WorkTimes::find(std::uint64_t key) const {
  const auto found = by_key_.find(key);
  if (found == by_key_.end() || found->second.count == 0) return std::nullopt;
  const auto& [count, total, longest] = found->second;
  return count > 1 && longest > 0 ? (total - longest) / (count - 1) : total / count;
}

}  // namespace graphbench::trace
