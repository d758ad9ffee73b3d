#pragma once

#include <memory>

#include "bench/targets/target.h"

namespace graphbench::runner {

/// A start that takes longer than this is slow.
inline constexpr Nanoseconds kSlowStart = 10 * kSecond;

/// Why a row gets no more samples.
struct Stop {
  enum class Kind {
    done,      ///< the row has had all its samples
    noted,     ///< the row stops early, and the user is told why
    given_up,  ///< the variant's results are incomplete
  };
  Kind kind = Kind::done;
  std::string reason;
};

/// Decides when a row has been run often enough. A run ends when every row is stopped.
class StoppingRule {
 public:
  virtual ~StoppingRule() = default;

  /// `round` counts from 1. The first start comes before it.
  virtual void begin_round(int /*round*/) {}
  virtual void observe(const Job& /*job*/, const JobResult& /*result*/) {}
  /// Asked before each process that would measure the row.
  [[nodiscard]] virtual std::optional<Stop> stops(const protocol::Row& row) const = 0;
};

/// Stops every row after a number of rounds, or after a soak if that ends later. A soak is a time,
/// counted from now, for which rounds go on.
class RoundLimit : public StoppingRule {
 public:
  RoundLimit(int rounds, Nanoseconds soak) : rounds_(rounds), soak_end_(monotonic_now() + soak) {}

  void begin_round(int round) override { round_ = round; }
  [[nodiscard]] std::optional<Stop> stops(const protocol::Row& /*row*/) const override {
    return is_reached() ? std::optional(Stop{}) : std::nullopt;
  }

  [[nodiscard]] int rounds() const { return rounds_; }
  [[nodiscard]] bool is_in_soak() const { return round_ > rounds_ && monotonic_now() < soak_end_; }
  [[nodiscard]] bool is_reached() const { return round_ > rounds_ && !is_in_soak(); }

 private:
  int rounds_;
  Nanoseconds soak_end_;
  int round_ = 0;
};

/// The rules that stop a variant from repeating the same skips, GPU faults, slow starts and
/// time-outs.
std::vector<std::unique_ptr<StoppingRule>> variant_rules(Nanoseconds phase_timeout);

}  // namespace graphbench::runner
