#include "analysis/statistics/failure_rate.h"

#include <fmt/format.h>

#include <boost/math/distributions/binomial.hpp>
#include <cmath>

namespace graphbench {

FailureRate failure_rate(const Series& series) {
  constexpr double kTail = 0.025;
  FailureRate rate{series.count(Outcome::failed)};
  rate.trials = rate.failed + series.count(Outcome::measured);
  for (const Sample& sample : series.samples) {
    if (sample.outcome == Outcome::failed)
      ++rate.by_phase_and_cause[{sample.failure.phase, sample.failure.cause}];
  }
  if (rate.trials == 0) return rate;
  const auto trials = static_cast<double>(rate.trials);
  const auto failed = static_cast<double>(rate.failed);
  rate.low = boost::math::binomial::find_lower_bound_on_p(trials, failed, kTail);
  rate.high = boost::math::binomial::find_upper_bound_on_p(trials, failed, kTail);
  return rate;
}

std::string rate_text(const FailureRate& rate) {
  // A long soak has an upper bound of well under 1%, so small bounds get two decimals.
  const double steps = rate.high < 0.1 ? 100 : 1;
  return fmt::format(
      "{} of {} {} ({:g}-{:g}%)", rate.failed, rate.trials, rate.failed > 0 ? "FAILED" : "failed",
      std::floor(100 * rate.low * steps) / steps, std::ceil(100 * rate.high * steps) / steps);
}

}  // namespace graphbench
