#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/compare/looks.h"
#include "bench/schedule/stopping.h"

namespace graphbench::runner {

/// After the limit, gives more rounds to the rows that are too noisy to settle, until none is left,
/// the looks of analysis/compare/looks.h are used up, or `budget` has passed.
class UntilSettled : public RoundLimit {
 public:
  UntilSettled(const RoundLimit& limit, Nanoseconds budget, std::function<Comparison()> compare)
      : RoundLimit(limit), budget_(budget), compare_(std::move(compare)) {}

  void begin_round(int round) override {
    RoundLimit::begin_round(round);
    if (!is_reached()) return;
    const Nanoseconds now = monotonic_now();
    if (extra_rounds_ == 0) first_began_ = last_began_ = now;
    const Nanoseconds last_took = now - std::exchange(last_began_, now);

    const auto first_look = static_cast<std::size_t>(rounds());
    if (first_look + extra_rounds_++ == rounds_by_look(first_look, looks_)) {
      ++looks_;
      unsettled_ = still_unsettled(compare_(), looks_ == 1 ? nullptr : &unsettled_);
    }
    if (looks_ == kMostLooks || now + last_took >= first_began_ + budget_) unsettled_.clear();
  }

  [[nodiscard]] std::optional<Stop> stops(const protocol::Row& row) const override {
    return unsettled_.contains(row.name) ? std::nullopt : RoundLimit::stops(row);
  }

 private:
  Nanoseconds budget_;
  std::function<Comparison()> compare_;
  std::set<std::string> unsettled_;
  int looks_ = 0;
  std::size_t extra_rounds_ = 0;
  Nanoseconds first_began_ = 0;
  Nanoseconds last_began_ = 0;
};

}  // namespace graphbench::runner
