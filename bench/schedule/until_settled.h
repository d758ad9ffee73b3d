#pragma once

#include <set>

#include "bench/schedule/stopping.h"

namespace graphbench::runner {

/// After the limit, gives one more round at a time to the rows that are still open, until none is
/// left or `budget` has passed.
class UntilSettled : public RoundLimit {
 public:
  using FindOpenRows = std::function<std::set<std::string>()>;

  UntilSettled(const RoundLimit& limit, Nanoseconds budget, FindOpenRows find_open_rows)
      : RoundLimit(limit), budget_(budget), find_open_rows_(std::move(find_open_rows)) {}

  void begin_round(int round) override {
    // Caps the extra rounds, in case the budget is hours long and a process takes milliseconds.
    constexpr int kMostExtraRounds = 200;
    RoundLimit::begin_round(round);
    if (!is_reached()) return;
    const Nanoseconds now = monotonic_now();
    if (extra_rounds_++ == 0) first_began_ = last_began_ = now;
    const Nanoseconds last_took = now - std::exchange(last_began_, now);
    const bool has_time = now + last_took < first_began_ + budget_ &&
                          extra_rounds_ <= std::max(kMostExtraRounds, 7 * rounds());
    open_rows_ = has_time ? find_open_rows_() : std::set<std::string>();
  }

  [[nodiscard]] std::optional<Stop> stops(const protocol::Row& row) const override {
    return open_rows_.contains(row.name) ? std::nullopt : RoundLimit::stops(row);
  }

 private:
  Nanoseconds budget_;
  FindOpenRows find_open_rows_;
  std::set<std::string> open_rows_;
  int extra_rounds_ = 0;
  Nanoseconds first_began_ = 0;
  Nanoseconds last_began_ = 0;
};

}  // namespace graphbench::runner
