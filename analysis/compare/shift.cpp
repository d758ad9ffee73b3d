#include "analysis/compare/shift.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/drift.h"

namespace graphbench {
namespace {

/// New less base, for the samples whose processes took turns.
std::vector<double> paired_differences(const Readings& base, const Readings& next) {
  const auto by_pair = [](const Readings& readings) {
    std::map<std::pair<std::size_t, double>, double> logs;
    for (const Reading& each : readings) {
      if (each.pair) logs[{each.run, *each.pair}] = log_time(each.time_ns);
    }
    return logs;
  };
  const auto before = by_pair(base);
  std::vector<double> differences;
  for (const auto& [pair, value] : by_pair(next)) {
    if (before.contains(pair)) differences.push_back(value - before.at(pair));
  }
  return differences;
}

/// The level of each of the runs that were pooled into the readings.
std::vector<Estimate> run_levels(const Readings& readings) {
  std::map<std::size_t, std::vector<double>> by_run;
  for (const Reading& each : readings) by_run[each.run].push_back(log_time(each.time_ns));
  std::vector<Estimate> levels;
  levels.reserve(by_run.size());
  for (const auto& [run, values] : by_run) levels.push_back(trimmed_mean(values));
  return levels;
}

}  // namespace

Shift::Shift(const Metric& metric, const Readings& base, const Readings& next, const Design& design)
    : design_(design), rounds_(next.size()) {
  if (design.is_interleaved) values_ = paired_differences(base, next);
  is_paired_ = 5 * values_.size() >= 4 * next.size();
  if (is_paired_) {
    next_ = trimmed_mean(values_);
    return;
  }
  if (design.uses_controls) controls_ = ControlModel::fit(metric, base, next);
  const Readings before = controls_ ? controls_->corrected(base) : base;
  const Readings after = controls_ ? controls_->corrected(next) : next;
  take_samples(before, after);
  if (design.has_drift) {
    drift_ = learned_drift(usual_drift(metric, base_, allows_for_host_speed()), run_levels(before));
    // Each side drifts. Pooling does not average that out, since its runs may be minutes apart.
    drift_.variance *= 2;
  }
  if (controls_) quiet_ = of_quiet_samples(before, after);
}

void Shift::take_samples(const Readings& base, const Readings& next) {
  base_ = trimmed_mean(log_times(base));
  values_ = log_times(next);
  next_ = trimmed_mean(values_);
  if (controls_) host_ = controls_->host_shift(base, next);
}

std::shared_ptr<const Shift> Shift::of_quiet_samples(const Readings& base,
                                                     const Readings& next) const {
  const auto slowness = [&](const Reading& each) { return controls_->slowness(each); };
  // Each side keeps half of its samples, and enough for a test.
  const auto slowest_needed = [&](const Readings& readings) {
    std::vector<double> values(readings.size());
    std::ranges::transform(readings, values.begin(), slowness);
    std::ranges::sort(values);
    const std::size_t needed = std::max(kFewestSamples, (values.size() + 1) / 2);
    return values[std::min(needed, values.size()) - 1];
  };
  const double limit =
      std::max(slowest_needed(base), slowest_needed(next)) + std::log(kChangedHost);
  const auto quiet = [&](Readings readings) {
    std::erase_if(readings, [&](const Reading& each) { return slowness(each) > limit; });
    return readings;
  };
  const Readings before = quiet(base);
  const Readings after = quiet(next);
  if (before.size() == base.size() && after.size() == next.size()) return nullptr;
  const auto shift = std::make_shared<Shift>(*this);
  shift->take_samples(before, after);
  return shift;
}

double Shift::tail_of_look(double tail) const {
  return design_.first_look > 0 ? tail / 2 : tail;
}

double Shift::look_penalty(double tail) const {
  if (design_.first_look == 0 || rounds_ <= design_.first_look) return 1;
  const bool both_grew = design_.is_interleaved && !is_paired_;
  const double degrees = next_.degrees_of_freedom + (both_grew ? base_.degrees_of_freedom : 0);
  return std::pow(sequential_critical_value(tail / 2, degrees) / critical_value(tail / 2, degrees),
                  2);
}

Estimate Shift::error(double new_variance, double penalty) const {
  const double base_variance = base_.variance * (design_.is_interleaved ? penalty : 1);
  return Estimate{0, base_variance, base_.degrees_of_freedom} +
         Estimate{0, new_variance * penalty, next_.degrees_of_freedom} + drift_ + host_;
}

double Shift::margin(double tail) const {
  const Estimate all = error(next_.variance, look_penalty(tail));
  return critical_value(tail_of_look(tail), all.degrees_of_freedom) * std::sqrt(all.variance);
}

Slower Shift::is_slower(double least, double tail) const {
  if (!quiet_ || estimate() <= least) return test(least, tail);
  return std::max(test(least, tail / 2), quiet_->test(least, tail / 2));
}

Slower Shift::test(double least, double tail) const {
  if (estimate() <= least) return Slower::no;
  const double penalty = look_penalty(tail);
  // The degrees of freedom must not depend on the new times, so the new samples are assumed to vary
  // as much as the base's.
  const double like_base =
      base_.variance * (base_.degrees_of_freedom + 1) / (next_.degrees_of_freedom + 1);
  const Estimate expected = error(like_base, penalty);
  const double deviations =
      critical_value(tail_of_look(tail), expected.variance > 0 ? expected.degrees_of_freedom
                                                               : next_.degrees_of_freedom);
  const auto bar = [&](double variance) {
    return std::max(least, deviations * std::sqrt(error(variance, penalty).variance));
  };
  if (estimate() > bar(next_.variance)) return Slower::yes;
  // A few very slow samples widen the margin, and must not hide what the others show.
  if (monotone_lower_bound(values_, bar) <= base_.value) return Slower::no;
  // The only error of pairs is their own spread, and capping the values can remove all of it. So
  // for pairs the bound is not proof.
  return is_paired_ ? Slower::maybe : Slower::yes;
}

double Shift::standard_error() const {
  return std::sqrt(error(next_.variance, 1).variance);
}

double Shift::fixed_variance() const {
  const bool is_base_fixed = design_.first_look > 0 && !design_.is_interleaved;
  return drift_.variance + host_.variance + (is_base_fixed ? base_.variance : 0);
}

bool Shift::gains_from_rounds() const {
  return error(next_.variance, 1).variance > 2 * fixed_variance();
}

// The samples' errors shrink with the root of their number, and drift does not.
std::optional<double> Shift::rounds_for_margin(double wanted, double tail) const {
  const double penalty = look_penalty(tail);
  const double variance = error(next_.variance, penalty).variance;
  const double fixed = fixed_variance();
  const double room = variance * std::pow(wanted / margin(tail), 2) - fixed;
  if (room <= 0 && design_.has_drift) return std::nullopt;
  const double growth = room > 0 ? (variance - fixed) / room : INFINITY;
  return std::max(static_cast<double>(rounds_ + 1),
                  std::ceil(static_cast<double>(rounds_) * growth));
}

}  // namespace graphbench
