#include "analysis/trends/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/trends/row_history.h"
#include "model/program.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// The chance of any false change, shared among the rows.
constexpr double kFalseChangeLevel = 0.01;

/// Sorts the runs by date, and returns whether the order can be trusted. If no run has a date at
/// all, the order of the names is trusted.
bool put_in_order(History& history) {
  const auto date_of = [](const RunDigest& digest) {
    return parse_date(digest.run.fact(kDateKey));
  };
  std::vector<std::string> undated;
  bool has_dates = false;
  for (const RunDigest& digest : history.runs) {
    const std::string date = digest.run.fact(kDateKey);
    has_dates |= !date.empty();
    if (!date_of(digest))
      undated.push_back(date.empty() ? digest.name : fmt::format("{} ('{}')", digest.name, date));
  }
  if (undated.empty()) {
    std::ranges::stable_sort(history.runs, {}, date_of);
    return true;
  }
  history.warnings.push_back(
      "the runs are in the order of their names, because no date could be read in " +
      first_few(undated));
  return !has_dates;
}

void warn_of_rows_left_out(History& history) {
  std::set<std::string> names;
  for (const RunDigest& digest : history.runs) {
    for (const auto& [name, row] : digest.rows) {
      if (row.metric->stage != Stage::exit && history.runs.back().left_out(name, digest))
        names.insert(name);
    }
  }
  if (names.empty()) return;
  history.warnings.push_back(
      fmt::format("the latest run left out {}, by its filter, suite or profiler list or by ending "
                  "early; each is judged up to its last run: {}",
                  counted(names.size(), "row"), first_few({names.begin(), names.end()})));
}

void drop_starts_with_another_end(History& history) {
  std::vector<std::string> names;
  for (RunDigest& digest : history.runs) {
    if (end_of_start(digest.run) == end_of_start(history.runs.back().run)) continue;
    const auto is_ready = [](const auto& row) {
      return row.second.metric->is_program_case(kReadyCase);
    };
    if (std::erase_if(digest.rows, is_ready) > 0) names.push_back(digest.name);
  }
  if (!names.empty()) {
    history.warnings.push_back(
        fmt::format("Ready is left out of {}, because {}", first_few(names), kOtherEndOfStart));
  }
}

std::vector<bool> check_controls(const std::vector<RunDigest>& runs) {
  std::vector<bool> follows;
  for (const RunDigest& run : runs) {
    ControlCheck check;
    for (const auto& [name, base] : runs[std::max<std::size_t>(runs.size(), 2) - 2].rows) {
      if (const RowDigest* row = run.find(name))
        check.add_row(*row->metric, base.readings, row->readings);
    }
    follows.push_back(check.do_rows_follow());
  }
  return follows;
}

std::pair<Gate, std::string> conclusion(const History& history, bool has_judged_times,
                                        bool is_in_order) {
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
  if (const std::string& attempt = history.runs.back().run.failed_attempt; !attempt.empty())
    return {Gate::cannot_judge, attempt};
  if (count(Gate::cannot_judge) > 0)
    return {Gate::cannot_judge, counted(count(Gate::cannot_judge), "change") +
                                    " for the worse that chance or the machine may explain"};
  if (!is_in_order) return {Gate::cannot_judge, "the order of the runs is not known"};
  return {Gate::pass, "no lasting regression in " + counted(history.runs.size(), "run") +
                          sensitivity_clause(history.sensitivity)};
}

}  // namespace

History judge_history(std::vector<RunDigest> runs, const Policy& policy) {
  History history{.runs = std::move(runs)};
  const bool is_in_order = put_in_order(history);
  warn_of_rows_left_out(history);
  drop_starts_with_another_end(history);
  std::vector<const RunDigest*> in_order;
  in_order.reserve(history.runs.size());
  for (const RunDigest& run : history.runs) in_order.push_back(&run);
  const auto metrics = metrics_by_name(in_order);
  std::ranges::move(policy.check_against(metrics), std::back_inserter(history.warnings));

  const std::vector<bool> follows_controls = check_controls(history.runs);
  bool has_judged_times = false;
  for (const auto& [name, metric] : metrics) {
    const RowHistory row{history.runs, follows_controls, {name, metric, policy}};
    for (const std::optional<Change>& change : {find_failure(row), find_absence(row)}) {
      if (change) history.changes.push_back(*change);
    }
    TimeChanges times =
        find_time_changes(row, kFalseChangeLevel / static_cast<double>(metrics.size()));
    has_judged_times |= times.has_enough_runs;
    if (times.detectable && !is_small_part(metric)) history.sensitivity[name] = *times.detectable;
    std::ranges::move(times.changes, std::back_inserter(history.changes));
  }
  std::ranges::stable_sort(history.changes, {}, [](const Change& change) {
    const double size =
        std::abs(log_time(change.after_ns.value_or(1)) - log_time(change.before_ns.value_or(1)));
    return std::tuple(change.judgement.gate, change.judgement.verdict, -size);
  });
  std::tie(history.gate, history.reason) = conclusion(history, has_judged_times, is_in_order);
  return history;
}

std::string_view kind_name(Change::Kind kind) {
  constexpr std::array<std::string_view, 5> kNames = {"step", "creep", "stall", "failure",
                                                      "absence"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace graphbench
