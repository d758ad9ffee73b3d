#pragma once

#include <fmt/format.h>

#include <unordered_set>

#include "bench/protocol/tap.h"
#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Numbers the names of NVTX ranges, and gives each a note. Any thread may call it.
class RangeNames {
 public:
  explicit RangeNames(TraceWriter& trace) : trace_(trace) {}

  /// 0 if there have been too many names, as when each holds a counter.
  std::uint64_t number_of(const std::string& name) {
    const std::uint64_t number = std::hash<std::string>()(name) | 1;
    std::atomic<std::uint64_t>& recent = recent_[(number >> 1) % recent_.size()];
    if (recent == number) return number;
    if (is_full_ && !names_.contains(number) && name != step_) return 0;
    const std::scoped_lock lock(mutex_);
    if (name == step_ ? !std::exchange(has_step_, true) : !is_full_ && names_.insert(number).second)
      trace_.add_note(fmt::format("{}{}", kRangeNote, number), name);
    if (name != step_ && !names_.contains(number)) return 0;
    is_full_ = names_.size() == kMostRangeNames;
    return recent = number;
  }

 private:
  TraceWriter& trace_;
  std::optional<std::string> step_ = environment_variable(protocol::kTapStepVariable);
  /// Numbers that have a note. Most ranges are found here, with no lock.
  std::array<std::atomic<std::uint64_t>, 1024> recent_{};
  std::mutex mutex_;
  /// Once this set is full it no longer changes, so it can then be read with no lock.
  std::unordered_set<std::uint64_t> names_;
  std::atomic<bool> is_full_ = false;
  bool has_step_ = false;
};

}  // namespace graphbench::tap
