#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/statistics/drift.h"
#include "analysis/statistics/levels.h"
#include "analysis/trends/row_history.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

/// Places in the list of the runs in which the row has times.
using Members = std::vector<std::size_t>;

Members members_between(std::size_t first, std::size_t end) {
  Members members(end - first);
  std::iota(members.begin(), members.end(), first);
  return members;
}

class RowTimes {
 public:
  RowTimes(const RowHistory& row, double tail) : history_(row), rules_(row.rules), tail_(tail) {
    for (std::size_t run = 0; run < row.runs.size(); ++run) {
      const RowDigest* found = row.runs[run].find(rules_.name);
      if (found == nullptr || found->times.empty()) continue;
      timed_.push_back(run);
      rows_.push_back(found);
    }
  }

  TimeChanges find() {
    found_.has_enough_runs = timed_.size() >= kFewestRuns;
    const std::optional<Change> harm = find_lasting_harm();
    if (harm && harm->kind != Change::Kind::step) return {{*harm}, found_.has_enough_runs};
    if (rules_.metric.unit == Unit::time) drop_runs_without_a_time();
    if (timed_.size() >= kFewestRuns && rules_.metric.gating == Gating::threshold) {
      measure_runs();
      find_levels();
      if (worst_gate() == Gate::pass) find_gap();
    }
    if (harm && harm->judgement.gate < worst_gate()) found_.changes.push_back(*harm);
    return std::move(found_);
  }

 private:
  [[nodiscard]] const RunDigest& run(std::size_t member) const {
    return history_.runs[timed_[member]];
  }

  [[nodiscard]] Gate worst_gate() const {
    Gate worst = Gate::pass;
    for (const Change& change : found_.changes) worst = std::min(worst, change.judgement.gate);
    return worst;
  }

  void drop_runs_without_a_time() {
    std::erase_if(timed_, [&](std::size_t run) {
      return history_.runs[run].find_timed(rules_.name) == nullptr;
    });
    std::erase_if(rows_, [](const RowDigest* row) { return row->time.low <= 0; });
  }

  [[nodiscard]] OtherCauses others_between(const Members& before, const Members& after) const {
    std::set<std::string> gpus;
    for (const std::size_t member : before) gpus.insert(run(member).run.fact(kGpuUuidKey));
    OtherCauses others{std::ranges::none_of(after, [&](std::size_t member) {
      return gpus.contains(run(member).run.fact(kGpuUuidKey));
    })};
    const auto took_turns = [&](const Members& members) {
      const auto in_turns =
          std::ranges::count_if(members, [&](std::size_t at) { return rows_[at]->took_turns; });
      return 2 * in_turns > std::ssize(members);
    };
    others.is_other_timing = took_turns(before) != took_turns(after);
    const auto control_of = [&](const Members& members) {
      std::vector<double> levels;
      for (const std::size_t member : members) {
        if (run(member).control) levels.push_back(*run(member).control);
      }
      return levels.empty() ? NAN : median(levels);
    };
    const double control = std::exp(control_of(after) - control_of(before));
    if (std::isfinite(control)) others.control = control;
    return others;
  }

  /// Holds the latest runs against the typical one of each earlier stretch of a few.
  [[nodiscard]] std::optional<Change> find_lasting_harm() const {
    constexpr std::size_t kStretch = 5;
    std::optional<Change> worst;
    for (std::size_t first = 0; first + 1 < rows_.size(); first += kStretch) {
      const Members usual = members_between(first, std::min(first + kStretch, rows_.size() - 1));
      // A short stretch late in a history may be one good day.
      if (first > 0 && usual.size() < kFewestRuns) break;
      worst = worse_of(worst, harm_against(usual));
      if (worst && worst->judgement.gate == Gate::fail) return worst;
    }
    // Harm that came early is typical of every stretch.
    const std::optional<Change> early = rows_.size() > 2 ? harm_against({0}) : std::nullopt;
    return early && early->to <= timed_[2] ? worse_of(worst, early) : worst;
  }

  static std::optional<Change> worse_of(const std::optional<Change>& one,
                                        const std::optional<Change>& other) {
    return !one || (other && other->judgement.gate < one->judgement.gate) ? other : one;
  }

  [[nodiscard]] std::optional<Change> harm_against(const Members& members) const {
    std::vector<const RowSummary*> rows;
    for (const std::size_t member : members) rows.push_back(rows_[member]);
    const RowSummary usual = typical_row(rows);
    const auto harm_in = [&](std::size_t member) {
      return find_harm(rules_, usual, *rows_[member], others_between(members, {member}));
    };
    std::size_t since = rows_.size() - 1;
    const std::optional<Judgement> latest = harm_in(since);
    if (!latest) return std::nullopt;
    while (since > members.front() + 1 && harm_in(since - 1)) --since;
    Change::Kind kind = Change::Kind::step;
    if (is_stall(rows_.back()->times.back(), usual.times.back())) kind = Change::Kind::stall;
    // A row that has stalled now and then, as a first start may, is news only if it goes on.
    const bool has_stalled_before =
        std::any_of(rows_.begin(), rows_.end() - 1, [&](const RowDigest* row) {
          return !is_stall(rows_.back()->times.back(), row->times.back());
        });
    if (kind == Change::Kind::stall && since + 1 == rows_.size() && has_stalled_before &&
        rules_.metric.gating == Gating::stalls)
      return std::nullopt;
    if (latest->verdict == Verdict::failed) kind = Change::Kind::failure;
    return history_.change(kind, timed_[since - 1], timed_[since], *latest);
  }

  /// A run's value is uncertain by the interval of its median, and by drift.
  void measure_runs() {
    for (const RowDigest* row : rows_) {
      const double error = (log_time(row->time.high) - log_time(row->time.low)) / 4;
      const double spread = 0.8 * error * std::sqrt(static_cast<double>(row->times.size()));
      values_.push_back(log_time(row->time.median));
      errors_.push_back(std::sqrt(error * error + usual_drift(rules_.metric, spread, false)));
    }
  }

  void find_levels() {
    const Trend trend = find_trend(values_, median(errors_), tail_);
    const double latest = trend.levels.back().value;
    found_.detectable =
        std::exp(std::max(std::log(rules_.limit(std::exp(latest))), trend.least_step) +
                 kNineInTen * trend.noise);
    if (trend.rise) {
      const double middle = mean(values_);
      const std::size_t third = (timed_.size() + 2) / 3;
      return judge(
          Change::Kind::creep, {members_between(0, third), middle - *trend.rise / 2},
          {members_between(timed_.size() - third, timed_.size()), middle + *trend.rise / 2},
          middle + *trend.rise / 2);
    }
    // Steps that are each too small add up to a creep.
    std::size_t first = 0;
    for (std::size_t next = 1; next <= trend.levels.size(); ++next) {
      const bool is_end = next == trend.levels.size();
      if (!is_end && !exceeds(trend.levels[next - 1].value, trend.levels[next].value)) continue;
      if (next - first > 2)
        judge(Change::Kind::creep, trend.levels[first], trend.levels[next - 1], latest);
      if (!is_end && is_distinct(trend.levels[next - 1], trend.levels[next]))
        judge(Change::Kind::step, trend.levels[next - 1], trend.levels[next], latest);
      first = next;
    }
  }

  /// Runs that all differ look like noise to find_levels(). It is still a step if every later run
  /// is surely slower than every earlier one.
  void find_gap() {
    constexpr std::size_t kShortHistory = 6;
    constexpr double kDegreesOfFreedom = 30;
    // Two runs' errors add up as the root of their squares.
    const double deviations = critical_value(tail_, kDegreesOfFreedom) / std::sqrt(2.0);
    const bool is_drift_known = values_.size() <= kShortHistory && run(0).run.is_ours();
    std::vector<double> lowest_from(values_.size() + 1, INFINITY);
    std::vector<double> lowest_bound_from = lowest_from;
    for (std::size_t at = values_.size(); at-- > 0;) {
      lowest_from[at] = std::min(lowest_from[at + 1], values_[at]);
      lowest_bound_from[at] =
          std::min(lowest_bound_from[at + 1], values_[at] - deviations * errors_[at]);
    }
    double highest = -INFINITY;
    double highest_bound = -INFINITY;
    for (std::size_t split = 1; split < values_.size(); ++split) {
      highest = std::max(highest, values_[split - 1]);
      highest_bound = std::max(highest_bound, values_[split - 1] + deviations * errors_[split - 1]);
      const bool is_large =
          is_drift_known || lowest_from[split] - highest > std::log(kClearSlowdown);
      if (!is_large || lowest_bound_from[split] <= highest_bound ||
          !exceeds(highest, lowest_from[split]))
        continue;
      return judge(Change::Kind::step, {members_between(0, split), highest},
                   {members_between(split, values_.size()), lowest_from[split]}, values_.back());
    }
  }

  [[nodiscard]] bool exceeds(double before, double after) const {
    return std::exp(std::abs(after - before)) > rules_.limit(std::exp(std::min(before, after)));
  }

  /// A short level may be a row's other mode, and counts only if the samples do not overlap.
  [[nodiscard]] bool is_distinct(const Level& one, const Level& other) const {
    constexpr std::size_t kLongLevel = 5;
    const auto typical = [&](const Level& level, double MedianInterval::*end) {
      std::vector<double> ends;
      for (const std::size_t member : level.members) ends.push_back(rows_[member]->time.*end);
      return median(ends);
    };
    const bool is_rise = other.value > one.value;
    return std::min(one.members.size(), other.members.size()) >= kLongLevel ||
           typical(is_rise ? other : one, &MedianInterval::low) >
               typical(is_rise ? one : other, &MedianInterval::high);
  }

  void judge(Change::Kind kind, const Level& before, const Level& after, double latest) {
    if (!exceeds(before.value, after.value)) return;
    const double ratio = std::exp(after.value - before.value);
    const bool was_zero = rows_[before.members.front()]->time.median == 0;
    const bool is_zero = rows_[after.members.back()]->time.median == 0;
    std::string finding = change_text(ratio, rules_.metric.unit);
    if (was_zero || is_zero) finding = was_zero ? "up from nothing" : "down to nothing";
    Judgement judgement{Verdict::regressed, Gate::fail, finding};
    if (ratio < 1) {
      judgement = {Verdict::improved, Gate::pass, finding};
    } else if (latest < before.value || !exceeds(before.value, latest)) {
      judgement = {Verdict::fixed, Gate::pass, finding + ", and undone since"};
    } else if (const auto other = others_between(before.members, after.members)
                                      .explaining(rules_.metric.pace, ratio,
                                                  rules_.limit(std::exp(before.value)))) {
      judgement = {Verdict::inconclusive, Gate::cannot_judge, finding + ", but " + *other};
    }
    const bool is_step = kind == Change::Kind::step;
    Change& change = found_.changes.emplace_back(history_.change(
        kind, timed_[is_step ? before.members.back() : before.members.front()],
        timed_[is_step ? after.members.front() : after.members.back()], std::move(judgement)));
    change.before_ns = was_zero ? 0 : std::exp(before.value);
    change.after_ns = is_zero ? 0 : std::exp(after.value);
  }

  const RowHistory& history_;
  const RowRules& rules_;
  double tail_;
  // For each run in which the row has times: its place, its row, and its level with its error.
  std::vector<std::size_t> timed_;
  std::vector<const RowDigest*> rows_;
  std::vector<double> values_;
  std::vector<double> errors_;
  TimeChanges found_;
};

}  // namespace

TimeChanges find_time_changes(const RowHistory& row, double tail) {
  return RowTimes(row, tail).find();
}

}  // namespace graphbench
