#pragma once

#include <optional>

#include "bench/runner/attempt.h"

namespace graphbench::runner {

/// Decides when slow starts and time-outs have shown enough, so that nobody waits half an hour to
/// learn of them.
class Patience {
 public:
  static constexpr Nanoseconds kSlowStart = 10 * kSecond;

  explicit Patience(Nanoseconds phase_timeout) : phase_timeout_(phase_timeout) {}

  void observe(const Attempt& attempt);

  /// Why the run should end with this round, if it should.
  [[nodiscard]] std::optional<std::string> reason_for_last_round() const;
  /// Why it should end at once.
  [[nodiscard]] std::optional<std::string> reason_to_stop() const;

  /// Whether a row has timed out so often that later rounds should leave it out.
  static bool is_hopeless(const Series& series);

 private:
  Nanoseconds phase_timeout_;
  Nanoseconds lost_ = 0;
  int slow_starts_ = 0;
  int startup_timeouts_in_a_row_ = 0;
};

}  // namespace graphbench::runner
