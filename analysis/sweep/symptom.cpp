#include "analysis/sweep/symptom.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/harm.h"
#include "analysis/statistics/controls.h"
#include "model/program.h"
#include "support/descriptive.h"
#include "support/strings.h"

namespace graphbench::sweep {
namespace {

double log_beta(double one, double other) {
  return std::lgamma(one) + std::lgamma(other) - std::lgamma(one + other);
}

/// Something that a trial has or lacks, such as a crash. It may come only now and then.
class EventSymptom : public Symptom {
 public:
  /// Counts a run's trials, and as `failed` those that had the event.
  using Count = std::function<FailureCount(const Run&)>;

  EventSymptom(const RowComparison& found, bool is_fixed, Ends ends, Count count, const char* verb)
      : Symptom(found, is_fixed),
        clean_end_(is_fixed ? ends.last : ends.first),
        affected_end_(is_fixed ? ends.first : ends.last),
        count_(std::move(count)),
        verb_(verb) {}

  [[nodiscard]] bool is_timed() const override { return false; }

  // The rate of an affected set-up is not known. It has a flat prior, and is learned from the
  // other set-ups that had the event.
  [[nodiscard]] Evidence weigh(const SeriesRuns& runs, std::size_t setup) const override {
    const FailureCount own = count_(runs[setup]);
    const FailureCount clean = count_(runs[clean_end_]);
    double events = 1;
    double others = 1;
    for (std::size_t other = 0; other < runs.size(); ++other) {
      const FailureCount count = count_(runs[other]);
      const bool is_affected = other == affected_end_ || (clean.failed == 0 && count.failed > 0);
      if (other == setup || !is_affected) continue;
      events += count.failed;
      others += count.trials - count.failed;
    }
    // Even a clean set-up may have the event once, by accident.
    const double clean_rate = (clean.failed + 0.05) / (clean.trials + 5);
    const double passes = own.trials - own.failed;
    double odds = log_beta(events + own.failed, others + passes) - log_beta(events, others) -
                  own.failed * std::log(clean_rate) - passes * std::log1p(-clean_rate);
    if (is_certain(runs[setup]) && clean.failed == 0) odds = INFINITY;
    return {is_fix ? -odds : odds, own.trials, fmt::format("{} {}", count_text(own), verb_)};
  }

  [[nodiscard]] Confirmation confirm(const Run& before, const Run& after) const override {
    const FailureCount clean = count_(is_fix ? after : before);
    const FailureCount affected = count_(is_fix ? before : after);
    return {clean.trials > 0 && clean.failed == 0 && affected.failed > 0, true, "",
            affected.trials > 0 && affected.failed == 0};
  }

 private:
  /// Whether one event settles it. A GPU fault is never an accident, and a skipped row is not tried
  /// again.
  [[nodiscard]] bool is_certain(const Run& run) const {
    const Series& series = series_named(run, row);
    return count_(run).failed > 0 &&
           (has_faulted_gpu(series) || series.count(Outcome::skipped) > 0);
  }

  std::size_t clean_end_;
  std::size_t affected_end_;
  Count count_;
  const char* verb_;
};

/// Compares one value of a row's samples between two set-ups, step by step.
class StepShifts {
 public:
  /// An empty `counter` means the row's own value. The series are those of the ends.
  StepShifts(std::string counter, const Series& first, const Series& last)
      : counter_(std::move(counter)) {
    // Processes that take turns share their host, so the controls would only add noise.
    if (counter_.empty() && !first.took_turns())
      controls_ = ControlModel::fit(last.metric, readings_of(first), readings_of(last));
  }

  /// The logarithms of `next` over `base`, for each step that has both.
  [[nodiscard]] std::vector<double> between(const Series& base, const Series& next) const {
    const std::map<double, double> before = logs_by_step(base);
    std::vector<double> shifts;
    for (const auto& [step, value] : logs_by_step(next)) {
      if (before.contains(step)) shifts.push_back(value - before.at(step));
    }
    return shifts;
  }

 private:
  [[nodiscard]] std::map<double, double> logs_by_step(const Series& series) const {
    std::map<double, double> logs;
    for (const Sample& sample : series.samples) {
      if (sample.outcome != Outcome::measured) continue;
      const double step = sample.counters.at(kStepCounter);
      if (counter_.empty()) {
        logs[step] =
            log_time(controls_ ? controls_->corrected(reading_of(sample)).time_ns : sample.real_ns);
      } else if (sample.counters.contains(counter_)) {
        logs[step] = log_time(sample.counters.at(counter_));
      }
    }
    return logs;
  }

  std::string counter_;
  std::optional<ControlModel> controls_;
};

/// A symptom in which a value, such as a time, has shifted.
class ShiftSymptom : public Symptom {
 public:
  ShiftSymptom(const RowComparison& found, bool is_fixed, Ends ends, StepShifts shifts,
               const std::vector<double>& of_ends, double limit)
      : Symptom(found, is_fixed),
        first_(ends.first),
        shifts_(std::move(shifts)),
        unit_(found.metric.unit),
        threshold_(std::log(limit)) {
    const Estimate shift = trimmed_mean(of_ends);
    shift_ = shift.value;
    // The spread has a floor, because versions differ a little even where nothing broke.
    spread_ = std::max(std::sqrt(shift.variance * static_cast<double>(of_ends.size())),
                       std::abs(shift_) / 6);
  }

  [[nodiscard]] bool is_timed() const override { return true; }

  // The noise is modelled as Student's t. Each pair of processes has a capped weight, so that none
  // can decide alone.
  [[nodiscard]] Evidence weigh(const SeriesRuns& runs, std::size_t setup) const override {
    constexpr double kDegrees = 5;
    constexpr double kMostFromOnePair = 1.8;
    const auto log_density = [&](double error) {
      return -(kDegrees + 1) / 2 * std::log1p(std::pow(error / spread_, 2) / kDegrees);
    };
    const std::vector<double> shifts = differences(runs[first_], runs[setup]);
    if (setup == first_) return {-INFINITY, shifts.size()};
    if (shifts.empty()) return {};
    double odds = 0;
    for (const double shift : shifts) {
      odds += std::clamp(log_density(shift - shift_) - log_density(shift), -kMostFromOnePair,
                         kMostFromOnePair);
    }
    return {odds, shifts.size(),
            fmt::format("{} than the base in {}", change_text(std::exp(median(shifts)), unit_),
                        counted(shifts.size(), "trial"))};
  }

  [[nodiscard]] Confirmation confirm(const Run& before, const Run& after) const override {
    constexpr double kTail = 0.01;
    const std::vector<double> shifts = differences(before, after);
    if (shifts.size() < 2) return {false, true, "they have too few times"};
    const Estimate found = trimmed_mean(shifts);
    const double margin =
        critical_value(kTail, found.degrees_of_freedom) * std::sqrt(found.variance);
    const double size = shift_ > 0 ? found.value : -found.value;
    const double least = std::min(threshold_, std::abs(shift_) / 2);
    const bool is_confirmed = size > std::max(least, margin);
    std::string text =
        fmt::format("{} than its neighbour in {}", change_text(std::exp(found.value), unit_),
                    counted(shifts.size(), "fresh round"));
    if (size + margin < 0.7 * std::abs(shift_)) {
      text += fmt::format("; the last end is {} than the first, so more changes elsewhere",
                          change_text(std::exp(shift_), unit_));
    }
    return {is_confirmed, is_confirmed || size + margin < least, text,
            !is_confirmed && size + margin < std::abs(shift_) / 2};
  }

 private:
  [[nodiscard]] std::vector<double> differences(const Run& base, const Run& next) const {
    return shifts_.between(series_named(base, row), series_named(next, row));
  }

  std::size_t first_;
  StepShifts shifts_;
  Unit unit_;
  double threshold_;
  double shift_ = 0;
  double spread_ = 0;
};

/// Counts the row's samples for which `has_event` gives an answer.
EventSymptom::Count counting(const std::string& row,
                             const std::function<std::optional<bool>(const Sample&)>& has_event) {
  return [row, has_event](const Run& run) {
    FailureCount count;
    for (const Sample& sample : series_named(run, row).samples) {
      const std::optional<bool> answer = has_event(sample);
      count.trials += answer.has_value() ? 1 : 0;
      count.failed += answer.value_or(false) ? 1 : 0;
    }
    return count;
  };
}

/// Counts failures, except those whose cause the better end has too. If the worse end has no other
/// cause, all failures count.
EventSymptom::Count counting_failures(const std::string& row, const Failures& better,
                                      const Failures& worse) {
  auto usual = better.causes;
  const auto is_usual = [&](const auto& entry) { return usual.contains(entry.first); };
  if (std::ranges::all_of(worse.causes, is_usual)) usual.clear();
  return counting(row, [usual](const Sample& sample) -> std::optional<bool> {
    if (sample.outcome == Outcome::skipped) return std::nullopt;
    return sample.outcome == Outcome::failed && !usual.contains(sample.failure.cause);
  });
}

EventSymptom::Count counting_absences(const RowComparison& found) {
  const std::string carrier = Series{.metric = found.metric}.is_of_first_run()
                                  ? program_row(kFirstRunCase, found.metric.profiler).name
                                  : row_to_schedule(found);
  return [row = found.name, carrier](const Run& run) {
    const Series& tried = series_named(run, carrier);
    const auto trials = static_cast<unsigned>(tried.samples.size() - tried.count(Outcome::failed));
    const auto present = static_cast<unsigned>(series_named(run, row).count(Outcome::measured));
    return FailureCount{trials - std::min(present, trials), trials};
  };
}

/// Counts the measured samples for which `is_event` holds.
EventSymptom::Count counting_measured(const std::string& row,
                                      const std::function<bool(const Sample&)>& is_event) {
  return counting(row, [is_event](const Sample& sample) {
    return sample.outcome == Outcome::measured ? std::optional(is_event(sample)) : std::nullopt;
  });
}

std::unique_ptr<Symptom> make_symptom(const RowComparison& found, const SeriesRuns& runs, Ends ends,
                                      bool is_fix, const Policy& policy) {
  const auto event = [&](EventSymptom::Count count, const char* verb) {
    return std::make_unique<EventSymptom>(found, is_fix, ends, std::move(count), verb);
  };
  if (found.judgement.verdict == Verdict::missing)
    return event(counting_absences(found), "lack the row");
  const Series& first = series_named(runs[ends.first], found.name);
  const Series& last = series_named(runs[ends.last], found.name);
  const RowSummary better = summarize_row(is_fix ? last : first);
  const RowSummary worse = summarize_row(is_fix ? first : last);
  const RowRules rules{found.name, found.metric, policy};
  if (better.times.empty() || worse.times.empty() ||
      find_worse_failures(rules, better.failures, worse.failures).value_or(Judgement()).gate ==
          Gate::fail)
    return event(counting_failures(found.name, better.failures, worse.failures), "failed");

  if (find_certain_harm(rules, better, worse)) {
    const auto is_harmed = [found, better, &policy](const Sample& sample) {
      const RowSummary alone = summarize_row({.samples = {sample}});
      return find_certain_harm({found.name, found.metric, policy}, better, alone).has_value();
    };
    return event(counting_measured(found.name, is_harmed),
                 is_stall(worse.times.back(), better.times.back()) ? "stalled" : "failed");
  }
  const double limit = rules.limit(spread_of(better.times).median);
  constexpr double kTailLimit = 3;
  for (const auto& [counter, bar] :
       {std::pair{"", limit}, {kP99Counter, kTailLimit}, {kMaxCounter, kTailLimit}}) {
    const StepShifts value(counter, first, last);
    const std::vector<double> shifts = value.between(first, last);
    // Half the bar is enough, because the comparison estimated the shift in another way.
    if (shifts.size() >= 2 && (is_fix ? -1 : 1) * median(shifts) > std::log(bar) / 2)
      return std::make_unique<ShiftSymptom>(found, is_fix, ends, value, shifts, bar);
  }
  const double slow = spread_of(better.times).high * std::max(limit, 1.15);
  return event(
      counting_measured(found.name, [slow](const Sample& sample) { return sample.real_ns > slow; }),
      "were slow");
}

}  // namespace

Symptoms find_symptoms(const Comparison& comparison, const SeriesRuns& runs, Ends ends, bool is_fix,
                       const Policy& policy) {
  Symptoms symptoms;
  for (const RowComparison& row : comparison.rows) {
    // A row that only the last end has is new, and is not a fix. A program that always fails lacks
    // its other rows for that reason alone.
    const std::string scheduled = row_to_schedule(row);
    const Series& whole = series_named(runs[ends.last], scheduled);
    const bool is_explained =
        row.judgement.verdict == Verdict::missing && (is_fix || whole.has_only_failed());
    if (row.judgement.gate == Gate::fail && !is_explained)
      symptoms.push_back(make_symptom(row, runs, ends, is_fix, policy));
  }
  return symptoms;
}

const Series& series_named(const Run& run, const std::string& row) {
  static const Series absent;
  const auto found = std::ranges::find(run.series, row, &Series::name);
  return found != run.series.end() ? *found : absent;
}

bool has_faulted_gpu(const Series& series) {
  return std::ranges::any_of(series.samples,
                             [](const Sample& sample) { return sample.failure.is_gpu_fault(); });
}

}  // namespace graphbench::sweep
