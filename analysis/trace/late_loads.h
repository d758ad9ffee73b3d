#pragma once

#include <algorithm>
#include <set>

#include "model/trace.h"

namespace graphbench::trace {

/// Finds time lost to a late load. The driver loads a kernel only once the other streams are idle.
/// The launch returns at once, and the delay shows in the next wait, so that wait is compared with
/// the earlier ones.
class LateLoads {
 public:
  /// Takes an event of any kind. For a wait, returns how much of it was spent waiting for a load.
  Nanoseconds add(const TraceEvent& event) {
    const Call call = event.call();
    if (call == Call::module) has_loaded_ = true;
    if (event.has(TraceEvent::kCaptured)) return 0;
    if (event.has(TraceEvent::kFirstUse) && has_loaded_ && waits_ >= latest_.size())
      is_held_up_ |= busy_streams_.size() > busy_streams_.count(event.object);
    if ((call == Call::kernel || call == Call::launch) && busy_streams_.size() < 2)
      busy_streams_.insert(event.object);
    if (call != Call::wait) return 0;

    if (event.function == function_id("cuCtxSynchronize")) busy_streams_.clear();
    if (event.function == function_id("cuStreamSynchronize")) busy_streams_.erase(event.object);
    const Nanoseconds excess = is_held_up_ ? event.took() - std::ranges::max(latest_) : 0;
    if (has_loaded_) waits_ = 0;
    latest_.at(waits_++ % latest_.size()) = event.took();
    has_loaded_ = is_held_up_ = false;
    return std::max<Nanoseconds>(excess, 0);
  }

 private:
  /// The latest waits, and how many have come since code was last loaded.
  std::array<Nanoseconds, 16> latest_{};
  std::size_t waits_ = 0;
  /// At most two are kept, which is enough to show that a stream other than a launch's own has
  /// work.
  std::set<std::uint64_t> busy_streams_;
  // Each wait resets these two.
  bool has_loaded_ = false;
  bool is_held_up_ = false;
};

}  // namespace graphbench::trace
