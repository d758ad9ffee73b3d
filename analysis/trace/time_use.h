#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "model/start_account.h"
#include "support/clock.h"

namespace graphbench::trace {

/// How far a process is from working. In the account, time goes to the process that is least idle.
enum class Idleness : std::uint8_t { working, waits_for_thread, waits_for_gpu, asleep, unseen };

/// What a process did for some time. Its texts belong to a HostReading.
struct TimeUse {
  Nanoseconds began = 0;
  Nanoseconds ended = 0;
  StartPart part = StartPart::unexplained;
  Idleness idleness = Idleness::unseen;
  std::string_view detail;
  /// The innermost line of the user's own code, and the innermost line of any code.
  std::string_view line;
  std::string_view innermost;
};

/// The uses are in order of time, and none overlaps another.
using TimeUses = std::vector<TimeUse>;

/// Calls `change` on each piece of `base` that a piece of `over` covers, and passes it both pieces.
void overlay(TimeUses& base, const TimeUses& over,
             const std::function<void(TimeUse&, const TimeUse&)>& change);

/// Sorts them, and cuts from each what an earlier one covers.
TimeUses without_overlaps(TimeUses uses);

}  // namespace graphbench::trace
