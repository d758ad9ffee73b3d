#include "bench/runner/patience.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/text.h"

namespace graphbench::runner {
namespace {

// One slow start may be a GPU waking up, and one time-out a fluke.
constexpr int kRepeated = 2;
constexpr Nanoseconds kMostLost = 600 * kSecond;
constexpr int kMostLostTimeouts = 5;

}  // namespace

void Patience::observe(const Attempt& attempt) {
  const bool timed_out = attempt.fault && attempt.fault->cause == kTimeoutCause;
  const bool startup_timed_out = timed_out && attempt.failed_in_startup;
  startup_timeouts_in_a_row_ = startup_timed_out ? startup_timeouts_in_a_row_ + 1 : 0;
  if (timed_out) lost_ += phase_timeout_;
  if (attempt.startup_ns > kSlowStart) {
    ++slow_starts_;
    if (!startup_timed_out) lost_ += attempt.startup_ns;
  }
}

std::optional<std::string> Patience::reason_for_last_round() const {
  if (slow_starts_ < kRepeated) return std::nullopt;
  return fmt::format("{} starts took over {} s, so the remaining rounds were cut", slow_starts_,
                     kSlowStart / kSecond);
}

std::optional<std::string> Patience::reason_to_stop() const {
  if (startup_timeouts_in_a_row_ >= kRepeated) {
    return "two starts in a row timed out, so the remaining rounds were cut; a longer "
           "--timeout=SECONDS would show whether they ever finish";
  }
  if (lost_ >= std::max(kMostLost, kMostLostTimeouts * phase_timeout_)) {
    return fmt::format("slow starts and time-outs took {}, so the remaining rounds were cut",
                       duration_text(static_cast<double>(lost_)));
  }
  return std::nullopt;
}

bool Patience::is_hopeless(const Series& series) {
  return std::ranges::count(series.samples, kTimeoutCause, &Sample::error_cause) >= kRepeated;
}

}  // namespace graphbench::runner
