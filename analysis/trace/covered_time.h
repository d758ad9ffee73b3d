#pragma once

#include <algorithm>
#include <map>

#include "support/clock.h"

namespace graphbench::trace {

/// The time that any of some spans covers, so that calls on concurrent threads count once.
class CoveredTime {
 public:
  void add(Nanoseconds began, Nanoseconds ended) {
    // Old spans are forgotten, so a call that outlasts this many others may be counted twice.
    constexpr std::size_t kMostKept = 1 << 14;
    auto span = ends_.upper_bound(began);
    if (span != ends_.begin() && std::prev(span)->second >= began) --span;
    for (; span != ends_.end() && span->first <= ended; span = ends_.erase(span)) {
      began = std::min(began, span->first);
      ended = std::max(ended, span->second);
      total_ -= span->second - span->first;
    }
    ends_[began] = ended;
    total_ += ended - began;
    if (ends_.size() > kMostKept) ends_.erase(ends_.begin());
  }

  [[nodiscard]] Nanoseconds total() const { return total_; }

 private:
  /// The end of each span, by its beginning. No two spans overlap.
  std::map<Nanoseconds, Nanoseconds> ends_;
  Nanoseconds total_ = 0;
};

}  // namespace graphbench::trace
