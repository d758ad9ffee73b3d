#include "analysis/trends/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "analysis/compare/rules.h"
#include "analysis/statistics/levels.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

constexpr std::size_t kFewestRuns = 3;
/// The chance of any false change, shared among the rows.
constexpr double kFalseChangeLevel = 0.01;

using Members = std::vector<std::size_t>;

/// One row through the runs.
class RowHistory {
 public:
  RowHistory(const std::vector<RunDigest>& runs, const std::string& name, const Metric& metric,
             const Policy& policy)
      : runs_(runs), name_(name), metric_(metric), policy_(policy) {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      if (runs[run].find_timed(name) != nullptr) timed_.push_back(run);
    }
  }

  [[nodiscard]] bool has_enough_times() const { return timed_.size() >= kFewestRuns; }

  std::vector<Change> find_changes(double tail) {
    find_failure();
    find_absence();
    if (timed_.size() >= 2 && metric_.gating != Gating::none && find_stall()) return changes_;
    if (has_enough_times() && metric_.gating == Gating::threshold) find_drifts(tail);
    return changes_;
  }

 private:
  [[nodiscard]] const RowDigest& row(std::size_t member) const {
    return *runs_[timed_[member]].find(name_);
  }

  template <typename Value>
  [[nodiscard]] double median_over(const Members& members, Value value) const {
    std::vector<double> values;
    for (const std::size_t member : members) values.push_back(value(row(member)));
    return median(values);
  }

  Change& add(Change::Kind kind, std::size_t from, std::size_t to, Judgement judgement) {
    return changes_.emplace_back(
        Change{.name = name_,
               .unit = metric_.unit,
               .kind = kind,
               .judgement = std::move(judgement),
               .from = from,
               .to = to,
               .differences = find_differences(runs_[from].run, runs_[to].run)});
  }

  /// A row that failed now and then before is no news, unless it has lost all its times.
  void find_failure() {
    const RowDigest* latest = runs_.back().find(name_);
    if (latest == nullptr || latest->failed == 0 || policy_.known_failure(name_)) return;
    const auto fails = [&](const RunDigest& run) {
      const RowDigest* found = run.find(name_);
      return found != nullptr && found->failed > 0 &&
             (latest->measured > 0 || found->measured == 0 || metric_.stage == Stage::exit);
    };
    std::size_t since = runs_.size() - 1;
    while (since > 0 && fails(runs_[since - 1])) --since;
    if (since == 0 || std::ranges::any_of(std::span(runs_).first(since), fails)) return;
    add(Change::Kind::failure, since - 1, since,
        {Verdict::failed, Gate::fail, "fails: " + latest->message});
  }

  /// A row of an occasional larger suite has not gone missing.
  void find_absence() {
    if (timed_.empty() || runs_.back().find(name_) != nullptr) return;
    const std::size_t last = timed_.back();
    if (2 * timed_.size() <= last + 1) return;
    add(Change::Kind::absence, last, last + 1,
        {Verdict::missing, Gate::fail, "is absent or skipped from then on"});
  }

  bool find_stall() {
    std::vector<double> usual = {0};
    for (std::size_t member = 0; member < timed_.size(); ++member)
      usual.push_back(std::max(usual.back(), row(member).slowest));
    double mildest = INFINITY;
    for (std::size_t since = timed_.size() - 1; since > 0; --since) {
      mildest = std::min(mildest, row(since).slowest);
      if (!is_stall(mildest, usual[since])) continue;
      add(Change::Kind::stall, timed_[since - 1], timed_[since],
          {Verdict::regressed, Gate::fail,
           fmt::format("stalls for {} or more, against at most {} before", duration_text(mildest),
                       duration_text(usual[since]))});
      return true;
    }
    return false;
  }

  void find_drifts(double tail) {
    std::vector<double> values;
    std::vector<double> errors;
    for (std::size_t member = 0; member < timed_.size(); ++member) {
      const MedianInterval& time = row(member).time;
      values.push_back(std::log(time.median));
      errors.push_back(std::log(time.high / time.low) / 4);
    }
    const Trend trend = find_trend(values, median(errors), tail);
    const double latest = trend.levels.back().value;
    if (trend.rise) {
      const double middle = mean(values);
      return judge(Change::Kind::creep, ends(true, middle - *trend.rise / 2),
                   ends(false, middle + *trend.rise / 2), middle + *trend.rise / 2);
    }
    // Steps that are each too small add up to a creep.
    std::size_t first = 0;
    for (std::size_t next = 1; next <= trend.levels.size(); ++next) {
      const bool is_end = next == trend.levels.size();
      if (!is_end && !exceeds(trend.levels[next - 1].value, trend.levels[next].value)) continue;
      if (next - first > 2)
        judge(Change::Kind::creep, trend.levels[first], trend.levels[next - 1], latest);
      if (!is_end) judge(Change::Kind::step, trend.levels[next - 1], trend.levels[next], latest);
      first = next;
    }
  }

  /// The first or last third of the runs.
  [[nodiscard]] Level ends(bool is_first, double value) const {
    Level level{.value = value};
    const std::size_t count = (timed_.size() + 2) / 3;
    for (std::size_t i = 0; i < count; ++i)
      level.members.push_back(is_first ? i : timed_.size() - count + i);
    return level;
  }

  [[nodiscard]] bool exceeds(double before, double after) const {
    return std::exp(std::abs(after - before)) >
           policy_.ratio_limit(name_, metric_, std::exp(std::min(before, after)));
  }

  /// A short level may be a row's other mode, and counts only if the samples do not overlap.
  [[nodiscard]] bool is_distinct(const Level& lower, const Level& upper) const {
    constexpr std::size_t kLongLevel = 5;
    return std::min(lower.members.size(), upper.members.size()) >= kLongLevel ||
           median_over(upper.members, [](const RowDigest& each) { return each.time.low; }) >
               median_over(lower.members, [](const RowDigest& each) { return each.time.high; });
  }

  [[nodiscard]] std::optional<std::string> other_cause_of(const Level& before,
                                                          const Level& after) const {
    std::set<std::string> gpus;
    for (const std::size_t member : before.members)
      gpus.insert(runs_[timed_[member]].run.fact(kGpuUuidKey));
    const bool shares_a_gpu = std::ranges::any_of(after.members, [&](std::size_t member) {
      return gpus.contains(runs_[timed_[member]].run.fact(kGpuUuidKey));
    });
    const auto control_of = [](const RowDigest& each) { return each.control; };
    const double control =
        median_over(after.members, control_of) / median_over(before.members, control_of);
    return find_other_cause(metric_.pace, std::exp(after.value - before.value),
                            policy_.ratio_limit(name_, metric_, std::exp(before.value)),
                            !shares_a_gpu,
                            std::isfinite(control) ? std::optional(control) : std::nullopt);
  }

  void judge(Change::Kind kind, const Level& before, const Level& after, double latest) {
    const bool is_slower = after.value > before.value;
    const bool is_step = kind == Change::Kind::step;
    if (!exceeds(before.value, after.value) ||
        (is_step && !(is_slower ? is_distinct(before, after) : is_distinct(after, before))))
      return;
    const std::string finding = change_text(std::exp(after.value - before.value), metric_.unit);
    Judgement judgement{Verdict::regressed, Gate::fail, finding};
    if (!is_slower) {
      judgement = {Verdict::improved, Gate::pass, finding};
    } else if (latest < before.value || !exceeds(before.value, latest)) {
      judgement = {Verdict::fixed, Gate::pass, finding + ", and undone since"};
    } else if (const auto other_cause = other_cause_of(before, after)) {
      judgement = {Verdict::inconclusive, Gate::cannot_judge, finding + ", but " + *other_cause};
    }
    Change& change =
        add(kind, timed_[is_step ? before.members.back() : before.members.front()],
            timed_[is_step ? after.members.front() : after.members.back()], std::move(judgement));
    change.before_ns = std::exp(before.value);
    change.after_ns = std::exp(after.value);
  }

  const std::vector<RunDigest>& runs_;
  const std::string& name_;
  const Metric& metric_;
  const Policy& policy_;
  /// The runs in which the row has times. A "member" is a place in this list.
  std::vector<std::size_t> timed_;
  std::vector<Change> changes_;
};

std::pair<Gate, std::string> conclusion(const History& history, bool has_judged_times) {
  const auto count = [&](Gate gate) {
    return std::ranges::count(history.changes, gate,
                              [](const Change& change) { return change.judgement.gate; });
  };
  if (count(Gate::fail) > 0)
    return {Gate::fail, counted(count(Gate::fail), "lasting change") + " for the worse"};
  if (!has_judged_times)
    return {Gate::cannot_judge, fmt::format("no benchmark has times in {} runs", kFewestRuns)};
  if (!history.runs.back().run.is_complete())
    return {Gate::cannot_judge, "the latest run is incomplete"};
  if (count(Gate::cannot_judge) > 0)
    return {Gate::cannot_judge,
            counted(count(Gate::cannot_judge), "slowdown") + " that the machine may explain"};
  return {Gate::pass, "no lasting regression in " + counted(history.runs.size(), "run")};
}

}  // namespace

History judge_history(std::vector<RunDigest> runs, const Policy& policy) {
  const auto date_of = [](const RunDigest& digest) {
    return parse_date(digest.run.fact(kDateKey));
  };
  if (std::ranges::all_of(runs, [&](const RunDigest& run) { return date_of(run).has_value(); }))
    std::ranges::stable_sort(runs, {}, date_of);
  std::vector<const RunDigest*> in_order;
  in_order.reserve(runs.size());
  for (const RunDigest& run : runs) in_order.push_back(&run);
  const auto metrics = metrics_by_name(in_order);

  History history{.runs = std::move(runs)};
  bool has_judged_times = false;
  for (const auto& [name, metric] : metrics) {
    RowHistory row(history.runs, name, metric, policy);
    has_judged_times |= row.has_enough_times();
    std::ranges::move(row.find_changes(kFalseChangeLevel / static_cast<double>(metrics.size())),
                      std::back_inserter(history.changes));
  }
  std::ranges::stable_sort(history.changes, {}, [](const Change& change) {
    const double size =
        std::abs(std::log(change.after_ns.value_or(1) / change.before_ns.value_or(1)));
    return std::tuple(change.judgement.gate, change.judgement.verdict, -size);
  });
  std::tie(history.gate, history.reason) = conclusion(history, has_judged_times);
  return history;
}

std::string_view kind_name(Change::Kind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"step", "creep", "stall", "failure",
                                                      "absence"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace graphbench
