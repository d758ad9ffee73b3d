#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/compare/shift.h"
#include "analysis/statistics/drift.h"
#include "analysis/statistics/levels.h"
#include "analysis/trends/row_history.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

/// Indices into the list of the runs in which the row has times.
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
    correct_runs();
    const std::optional<Change> harm = find_lasting_harm();
    if (harm && harm->kind != Change::Kind::step) return {{*harm}, found_.has_enough_runs};
    if (rules_.metric.unit == Unit::time) drop_runs_without_a_time();
    if (timed_.size() >= kFewestRuns && rules_.metric.gating == Gating::threshold) {
      find_levels();
      const auto is_news = [](const Change& each) { return each.judgement.rule != Rule::none; };
      if (std::ranges::none_of(found_.changes, is_news)) find_gap();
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

  [[nodiscard]] bool follows_controls(std::size_t member) const {
    return history_.follows_controls[timed_[member]];
  }

  /// Corrects every run's times to the host's speed in the second-latest run.
  void correct_runs() {
    judged_.clear();
    if (rows_.size() < 2) return;
    const auto controls =
        ControlModel::fit(rules_.metric, rows_[rows_.size() - 2]->readings, rows_.back()->readings);
    for (std::size_t member = 0; member < rows_.size(); ++member) {
      const RowSummary& row = *rows_[member];
      judged_.push_back(controls && follows_controls(member) ? row.corrected(*controls) : row);
    }
  }

  /// The shift from the pooled runs `before` to the pooled runs `after`, as `compare` would
  /// estimate it.
  [[nodiscard]] Shift shift_between(const Members& before, const Members& after,
                                    bool has_drift) const {
    Design design{.has_drift = has_drift, .uses_controls = true};
    const auto pooled = [&](const Members& members) {
      Readings all;
      for (const std::size_t member : members) {
        design.uses_controls &= follows_controls(member);
        for (const Reading& each : rows_[member]->readings) all.emplace_back(each).run = member;
      }
      return all;
    };
    const Readings base = pooled(before);
    const Readings next = pooled(after);
    return {rules_.metric, base, next, design};
  }

  void drop_runs_without_a_time() {
    std::erase_if(timed_, [&](std::size_t run) {
      return history_.runs[run].find_timed(rules_.name) == nullptr;
    });
    if (std::erase_if(rows_, [](const RowDigest* row) { return row->time.low <= 0; }) > 0)
      correct_runs();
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
    const auto may_explain = [&](std::size_t earlier, std::size_t later) {
      return may_sharing_explain(rules_.metric, run(earlier).gpu_users, run(later).gpu_users);
    };
    others.is_gpu_shared =
        std::ranges::all_of(after,
                            [&](std::size_t each) { return may_explain(before.back(), each); }) &&
        std::ranges::all_of(before,
                            [&](std::size_t each) { return may_explain(each, after.back()); });
    const auto level = [&](const Members& members, auto control_of) {
      std::vector<double> levels;
      for (const std::size_t member : members) {
        if (const std::optional<double> own = control_of(member)) levels.push_back(*own);
      }
      return levels.empty() ? std::nullopt : std::optional(median(levels));
    };
    const auto of_run = [&](std::size_t member) { return run(member).control; };
    others.add_control(level(before, of_run), level(after, of_run));
    for (std::size_t each = 0; each < StartControls().size(); ++each) {
      const auto of_row = [&](std::size_t at) { return rows_[at]->start_controls.at(each); };
      others.add_control(level(before, of_row), level(after, of_row));
    }
    return others;
  }

  /// Divides the history into stretches of a few runs, and compares the latest runs with the
  /// typical run of each stretch.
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
    // Harm that began in the first few runs is typical of every stretch, so the first run is tried
    // alone too.
    const std::optional<Change> early = rows_.size() > 2 ? harm_against({0}) : std::nullopt;
    return early && early->to <= timed_[2] ? worse_of(worst, early) : worst;
  }

  static std::optional<Change> worse_of(const std::optional<Change>& one,
                                        const std::optional<Change>& other) {
    return !one || (other && other->judgement.gate < one->judgement.gate) ? other : one;
  }

  [[nodiscard]] std::optional<Change> harm_against(const Members& members) const {
    std::vector<const RowSummary*> rows;
    for (const std::size_t member : members) rows.push_back(&judged_[member]);
    const RowSummary usual = typical_row(rows);
    const auto harm_in = [&](std::size_t member) {
      const auto harm =
          find_harm(rules_, usual, judged_[member], others_between(members, {member}));
      return harm ? harm : find_occasional(rules_, usual, judged_[member]);
    };
    std::size_t since = rows_.size() - 1;
    const std::optional<Judgement> latest = harm_in(since);
    if (!latest) return std::nullopt;
    while (since > members.front() + 1 && harm_in(since - 1)) --since;
    Change::Kind kind = Change::Kind::step;
    if (latest->rule == Rule::stall) kind = Change::Kind::stall;
    // For a row that has stalled before, as a first start may, a stall counts only if it lasts for
    // more than the latest run.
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

  void find_levels() {
    std::vector<double> errors;
    for (const RowSummary& row : judged_) {
      const Estimate level = trimmed_mean(log_times(row.readings));
      values_.push_back(level.value);
      errors.push_back(std::sqrt(level.variance + usual_drift(rules_.metric, level, false)));
    }
    const Trend trend = find_trend(values_, median(errors), tail_);
    const double latest = trend.levels.back().value;
    found_.detectable =
        std::exp(std::max(std::log(rules_.limit(std::exp(latest))), trend.least_step) +
                 kNineInTen * trend.noise);
    if (trend.rise) {
      const double middle = mean(values_);
      const std::size_t third = (timed_.size() + 2) / 3;
      return judge_if_sure(
          Change::Kind::creep, {members_between(0, third), middle - *trend.rise / 2},
          {members_between(timed_.size() - third, timed_.size()), middle + *trend.rise / 2},
          middle + *trend.rise / 2);
    }
    // Steps that are each under the threshold may add up to a creep.
    std::size_t first = 0;
    for (std::size_t next = 1; next <= trend.levels.size(); ++next) {
      const bool is_end = next == trend.levels.size();
      if (!is_end && !exceeds(trend.levels[next - 1].value, trend.levels[next].value)) continue;
      if (next - first > 2)
        judge_if_sure(Change::Kind::creep, trend.levels[first], trend.levels[next - 1], latest);
      if (!is_end)
        judge_if_sure(Change::Kind::step, trend.levels[next - 1], trend.levels[next], latest);
      first = next;
    }
  }

  /// Runs that all differ look like noise to find_levels(). It is still a step if every later run
  /// is surely slower than every earlier one.
  void find_gap() {
    constexpr std::size_t kShortHistory = 6;
    const bool is_drift_known = values_.size() <= kShortHistory && run(0).run.is_ours();
    Members fastest_from = members_between(0, values_.size());
    for (std::size_t at = values_.size() - 1; at-- > 0;) {
      if (values_[fastest_from[at + 1]] < values_[at]) fastest_from[at] = fastest_from[at + 1];
    }
    std::size_t slowest = 0;
    for (std::size_t split = 1; split < values_.size(); ++split) {
      if (values_[split - 1] > values_[slowest]) slowest = split - 1;
      const std::size_t fastest = fastest_from[split];
      const double gap = values_[fastest] - values_[slowest];
      if (gap <= (is_drift_known ? 0 : std::log(kClearSlowdown)) ||
          !exceeds(values_[slowest], values_[fastest]) ||
          shift_between({slowest}, {fastest}, true).is_slower(0, tail_) == Slower::no)
        continue;
      return judge(Change::Kind::step, {members_between(0, split), values_[slowest]},
                   {members_between(split, values_.size()), values_[fastest]}, values_.back());
    }
  }

  [[nodiscard]] bool exceeds(double before, double after) const {
    return std::exp(std::abs(after - before)) > rules_.limit(std::exp(std::min(before, after)));
  }

  /// Judges a change of level only if it is significant. find_trend() has already allowed for the
  /// noise between runs, so drift is added only if a level is too short to show that noise.
  void judge_if_sure(Change::Kind kind, const Level& before, const Level& after, double latest) {
    constexpr std::size_t kLongLevel = 5;
    const bool is_short = kind == Change::Kind::step &&
                          std::min(before.members.size(), after.members.size()) < kLongLevel;
    const bool is_rise = after.value > before.value;
    const Shift shift = shift_between((is_rise ? before : after).members,
                                      (is_rise ? after : before).members, is_short);
    if (shift.is_slower(0, tail_) != Slower::no) judge(kind, before, after, latest);
  }

  void judge(Change::Kind kind, const Level& before, const Level& after, double latest) {
    if (!exceeds(before.value, after.value)) return;
    const double ratio = std::exp(after.value - before.value);
    const bool was_zero = rows_[before.members.front()]->time.median == 0;
    const bool is_zero = rows_[after.members.back()]->time.median == 0;
    std::string finding = change_text(ratio, rules_.metric.unit);
    if (was_zero || is_zero) finding = was_zero ? "up from nothing" : "down to nothing";
    OtherCauses others = others_between(before.members, after.members);
    if (shift_between(before.members, after.members, false).allows_for_host_speed())
      others.control.reset();
    Judgement judgement{Verdict::regressed, Gate::fail, finding, Rule::slower};
    if (ratio < 1) {
      judgement = {Verdict::improved, Gate::pass, finding};
    } else if (latest < before.value || !exceeds(before.value, latest)) {
      judgement = {Verdict::fixed, Gate::pass, finding + ", and undone since"};
    } else if (const auto other = others.explaining(rules_.metric.pace, ratio,
                                                    rules_.limit(std::exp(before.value)))) {
      judgement = {Verdict::inconclusive, Gate::cannot_judge, finding + ", but " + *other,
                   Rule::slower};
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
  // These have an entry for each run in which the row has times: the run's index, the row as
  // measured, the row as corrected by its controls, and the logarithmic level of the corrected row.
  std::vector<std::size_t> timed_;
  std::vector<const RowDigest*> rows_;
  std::vector<RowSummary> judged_;
  std::vector<double> values_;
  TimeChanges found_;
};

}  // namespace

TimeChanges find_time_changes(const RowHistory& row, double tail) {
  return RowTimes(row, tail).find();
}

}  // namespace graphbench
