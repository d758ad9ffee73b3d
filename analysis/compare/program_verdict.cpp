// Says what a program lost, then why, then where. Rows that only follow from that are left out.
#include "analysis/compare/program_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "analysis/compare/audit_change.h"
#include "analysis/compare/step_match.h"
#include "model/phases.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

using Rows = std::vector<const RowComparison*>;

struct Cause {
  /// The time lost per step.
  double lost = 0;
  /// One or two sentences. The first begins in lower case.
  std::string text;
};

/// What the row measures, as the subject of a sentence.
std::string subject_of(const Metric& metric) {
  static const std::map<std::string, std::string> subjects = {
      {kStepCase, "a step"},
      {kSteadyCase, "the steady phase"},
      {kReadyCase, "getting ready"},
      {kClientCase, "the client"},
      {kTotalPhase, "the whole run"},
      {kExitPhase, "the exit"},
      {kBeforeDriverPhase, "the time before cuInit"},
      {kContextPhase, "making contexts"},
      {kModulePhase, "loading code"},
      {kCaptureCase, "the capture"},
      {kInstantiateCase, "the instantiation"},
      {kFirstLaunchCase, "the first launch"},
      {kLaunchCallCase, "a launch call"},
      {kUpdateCase, "an update"},
      {kDeviceTimeCase, "the GPU's work"},
      {kRangeCase, "the range"},
      {kDeviceBytesCase, "the GPU memory"},
      {kHostBytesCase, "the host memory"},
      {kGrowthCase, "memory that is never freed"}};
  const CountedInfo* counted = counted_by(metric);
  const std::string which = metric.case_name.substr(metric.case_name.find('/') + 1);
  std::string subject = subjects.contains(which) ? subjects.at(which) : which;
  if (counted != nullptr) subject = counted->words;
  if (const std::string graph = value_in(metric.axes, kGraphAxis); !graph.empty())
    subject += graph == kAllGraphs ? " of all graphs" : " of graph " + graph;
  if (metric.axes.contains(kNameAxis)) subject += " " + metric.axes.at(kNameAxis);
  if (metric.axes.contains(kRankAxis)) subject += " in rank " + metric.axes.at(kRankAxis);
  if (metric.profiler != kNoProfiler) subject += " under " + metric.profiler;
  return subject;
}

bool has_slower_middle(const RowComparison& row) {
  return row.base_ns > 0 && row.new_ns > *row.base_ns * (1 + row.metric.threshold);
}

std::string change_of_time(const RowComparison& row) {
  return fmt::format("{} takes {}, and took {} (+{:.0f}%).", subject_of(row.metric),
                     duration_text(*row.new_ns), duration_text(*row.base_ns),
                     100 * (*row.new_ns / *row.base_ns - 1));
}

std::string sentence_of(const RowComparison& row) {
  const Judgement& judgement = row.judgement;
  if (judgement.verdict == Verdict::missing)
    return fmt::format("{} {}.", row.name, judgement.reason);
  if (judgement.verdict == Verdict::failed) {
    return fmt::format(
        "{}{} {}.", row.metric.is_whole_program() ? "the program" : row.name + ":",
        row.metric.profiler == kNoProfiler ? "" : ", under " + row.metric.profiler + ",",
        judgement.reason);
  }
  if (row.metric.unit != Unit::time)
    return fmt::format("{} {}.", subject_of(row.metric), judgement.reason);
  if (has_slower_middle(row)) return change_of_time(row);
  return fmt::format("{} is no slower as a rule, but {}.", subject_of(row.metric),
                     judgement.reason);
}

std::string finding_text(const AuditFinding& finding) {
  return fmt::format("{} At {}.", finding.text, finding.where);
}

/// Whether the row is a part of the steps, rather than of the start.
bool is_part_of_steps(const Metric& metric) {
  return metric.is_program_case(kLaunchCallCase) || metric.is_program_case(kUpdateCase) ||
         metric.is_program_case(kDeviceTimeCase) || metric.is_program_case(kRangeCase);
}

class Wording {
 public:
  Wording(const Run& base, const Run& next, const Comparison& comparison)
      : base_(base),
        state_(worst_state(comparison)),
        steps_(base, next, state_),
        audits_(base, next, steps_.differ ? *steps_.base_steps / *steps_.new_steps : 1) {
    for (const Series& series : next.series) new_series_[series.name] = &series;
    for (const RowComparison& row : comparison.rows) {
      if (row.judgement.verdict == Verdict::failed && lines_.empty())
        lines_.push_back(sentence_of(row));
      if (row.metric.profiler == state_) rows_.push_back(&row);
    }
    // Rows of single ranks go last, so that they are used only if the slowest rank's row has not
    // failed.
    std::ranges::stable_sort(
        rows_, {}, [](const RowComparison* row) { return row->metric.axes.contains(kRankAxis); });
  }

  std::vector<std::string> lines() && {
    // If the program itself failed, that is the only cause. The other changes follow from the work
    // that it left undone.
    if (!lines_.empty()) return std::move(lines_);
    add_steps();
    add_start();
    if (lines_.empty())
      lines_.push_back(sentence_of(*failing([](const Metric&) { return true; }).front()));
    return std::move(lines_);
  }

 private:
  /// The state that the verdict describes: `none` if a row fails there, or else that of the worst
  /// row.
  static std::string worst_state(const Comparison& comparison) {
    for (const RowComparison& row : comparison.rows) {
      if (row.judgement.gate == Gate::fail && row.metric.profiler == kNoProfiler)
        return row.metric.profiler;
    }
    return comparison.rows.front().metric.profiler;
  }

  template <typename Wanted>
  [[nodiscard]] Rows failing(Wanted is_wanted) const {
    Rows found;
    std::ranges::copy_if(rows_, std::back_inserter(found), [&](const RowComparison* row) {
      return row->judgement.gate == Gate::fail && is_wanted(row->metric);
    });
    return found;
  }

  /// Finds the row of this case with these axes, in any rank, and prefers one that fails. Returns
  /// null if there is none.
  [[nodiscard]] const RowComparison* find(
      const char* which, const std::map<std::string, std::string>& axes = {}) const {
    const auto is_it = [&](const RowComparison* row) {
      auto own = row->metric.axes;
      own.erase(kRankAxis);
      return row->metric.is_program_case(which) && own == axes;
    };
    const auto failed = std::ranges::find_if(rows_, [&](const RowComparison* row) {
      return row->judgement.gate == Gate::fail && is_it(row);
    });
    const auto found = failed != rows_.end() ? failed : std::ranges::find_if(rows_, is_it);
    return found != rows_.end() ? *found : nullptr;
  }

  static bool has_regressed(const RowComparison* row) {
    return row != nullptr && row->judgement.verdict == Verdict::regressed;
  }

  /// The time that the row's slowdown costs in a whole run.
  [[nodiscard]] double time_lost(const RowComparison& row) const {
    if (!row.base_ns || !row.new_ns) return 0;
    const Series& series = *new_series_.at(row.name);
    auto calls = static_cast<double>(series.samples.front().iterations);
    if (row.metric.is_program_case(kDeviceTimeCase))
      calls = series.median_counter(kLaunchesCounter).value_or(1);
    const bool is_sum =
        !is_part_of_steps(row.metric) && value_in(row.metric.axes, kGraphAxis) == kAllGraphs;
    return (*row.new_ns - *row.base_ns) * (is_sum ? 1 : calls);
  }

  /// Which graph the row is of, and how it has grown. Empty for a row of no single graph.
  [[nodiscard]] std::string graph_text(const RowComparison& row) const {
    const Series& series = *new_series_.at(row.name);
    const std::optional<double> before =
        std::ranges::find(base_.series, row.name, &Series::name)->median_counter(kNodesCounter);
    const std::optional<double> after = series.median_counter(kNodesCounter);
    std::string text =
        series.graph.name.empty() ? "" : fmt::format(" That graph is {}.", series.graph.name);
    if (before && after > before)
      text += fmt::format(" Nodes rose from {} to {}.", value_text(Unit::count, *before),
                          value_text(Unit::count, *after));
    return text;
  }

  /// Gives one cause for each case, from the row that loses most. A single graph's row is preferred
  /// to graph:all if it explains most of the loss.
  [[nodiscard]] std::vector<Cause> causes_among(const Rows& rows, double steps) const {
    const auto weight = [&](const RowComparison* row) {
      return time_lost(*row) * (value_in(row->metric.axes, kGraphAxis) == kAllGraphs ? 0.8 : 1);
    };
    std::map<std::string, const RowComparison*> by_case;
    for (const RowComparison* row : rows) {
      const auto [entry, is_new] = by_case.try_emplace(row->metric.case_name, row);
      if (weight(row) > weight(entry->second)) entry->second = row;
    }
    std::vector<Cause> causes;
    for (const auto& [name, row] : by_case) {
      if (has_regressed(row))
        causes.push_back({time_lost(*row) / steps, sentence_of(*row) + graph_text(*row)});
    }
    return causes;
  }

  void add_in_order(std::vector<Cause> causes) {
    std::ranges::stable_sort(causes, std::greater(), &Cause::lost);
    for (Cause& cause : causes) lines_.push_back(std::move(cause.text));
  }

  /// Gives causes for the counts that regressed or, if `have_regressed` is false, for those that
  /// rose without regressing.
  std::vector<Cause> causes_in_counts(bool have_regressed, std::vector<AuditFinding>& findings) {
    std::vector<Cause> causes;
    for (const CountedInfo& counted : kCounts) {
      const RowComparison* row = find(kCountCase, {{kCountedAxis, counted.key}});
      if (row == nullptr || has_regressed(row) != have_regressed ||
          (!have_regressed && (!row->looks_slower || row->is_unsettled)))
        continue;
      Cause cause{.text = sentence_of(*row)};
      const auto finding = std::ranges::find(findings, counted.finding, &AuditFinding::kind);
      if (finding != findings.end()) {
        cause.lost = finding->lost;
        findings.erase(finding);
      }
      // One line of a program may capture, instantiate, wait and launch. Such counts are one cause.
      // An audit has the places of the steps' calls only.
      const std::string place = row->is_of_earlier_loop ? "" : audits_.place_text(counted);
      const bool follows = (!place.empty() && !places_.insert(place).second) ||
                           (counted.which == Counted::instantiations && !causes.empty());
      if (follows && !causes.empty()) causes.back().lost = std::max(causes.back().lost, cause.lost);
      if (!follows)
        causes.push_back({cause.lost, place.empty() ? cause.text : cause.text + " " + place});
    }
    return causes;
  }

  void add_causes_in_memory(std::vector<AuditFinding>& findings, std::vector<Cause>& causes) const {
    if (const RowComparison* growth = find(kGrowthCase); has_regressed(growth)) {
      causes.push_back(
          {0, sentence_of(*growth) + " " +
                  audits_.place_text(kCounts.at(static_cast<std::size_t>(Counted::allocations)))});
      std::erase_if(findings, [](const AuditFinding& each) { return each.kind == "leak"; });
    }
    for (const char* which : {kDeviceBytesCase, kHostBytesCase}) {
      const RowComparison* row = find(which, {{kGraphAxis, kAllGraphs}});
      if (has_regressed(row) && causes.empty()) causes.push_back({0, sentence_of(*row)});
    }
  }

  /// The calls of graphs that have become slower or, if none has, the user's ranges.
  [[nodiscard]] std::vector<Cause> causes_in_parts(bool has_lost_steps) const {
    Rows rows = failing(is_part_of_steps);
    const auto is_range = [](const RowComparison* row) {
      return row->metric.is_program_case(kRangeCase);
    };
    const bool has_calls = !std::ranges::all_of(rows, is_range);
    const RowComparison* step = find(kStepCase);
    // Once the steps' loss is reported, a range adds nothing if it covers most of the step, or if
    // slower calls explain the loss.
    std::erase_if(rows, [&](const RowComparison* row) {
      return is_range(row) && has_lost_steps &&
             (has_calls || (step != nullptr && row->new_ns > 0.8 * step->new_ns.value_or(0)));
    });
    return causes_among(rows, steps_.new_steps.value_or(1));
  }

  /// Finds a graph's call that is surely slower, and explains over half of the time that each step
  /// has lost, although it has not regressed by its own threshold. Returns null if there is none.
  [[nodiscard]] const RowComparison* find_slower_part(double lost) const {
    const RowComparison* found = nullptr;
    double most = lost * steps_.new_steps.value_or(1) / 2;
    for (const RowComparison* row : rows_) {
      const std::string graph = value_in(row->metric.axes, kGraphAxis);
      if (!is_part_of_steps(row->metric) || graph.empty() || graph == kAllGraphs ||
          has_regressed(row) || !row->interval || row->interval->front() <= 1 ||
          time_lost(*row) <= most)
        continue;
      most = time_lost(*row);
      found = row;
    }
    return found;
  }

  /// What else has changed, for a loss that nothing so far explains.
  void add_further_changes(double unexplained, std::vector<AuditFinding>& findings) {
    if (const RowComparison* part = find_slower_part(unexplained))
      return lines_.push_back(change_of_time(*part) + graph_text(*part));
    for (std::size_t activity = 0; activity < kHostActivities.size(); ++activity) {
      const auto times = audits_.account(activity);
      if (!times || times->second - times->first < unexplained / 2) continue;
      lines_.push_back(fmt::format("the host spends {} of a step on {}, and spent {}.",
                                   duration_text(times->second), kHostActivities.at(activity).words,
                                   duration_text(times->first)));
    }
    add_in_order(causes_in_counts(/*have_regressed=*/false, findings));
    for (const AuditFinding& finding : findings) {
      if (finding.lost > unexplained / 2 && !audits_.had_finding(finding.kind))
        lines_.push_back(finding_text(finding));
    }
  }

  /// Adds what the steps lost. Returns that time for each step, or 0.
  double add_loss_of_steps(bool has_counted_cause) {
    const RowComparison* step = find(kStepCase);
    const RowComparison* steady = find(kSteadyCase);
    // A count can fail with too few runs to test the times. A slower median is then reported
    // untested.
    const auto has_lost = [&](const RowComparison* row) {
      return has_regressed(row) ||
             (row != nullptr && has_counted_cause && row->is_judged &&
              row->judgement.verdict == Verdict::inconclusive && has_slower_middle(*row));
    };
    if (has_lost(step)) {
      lines_.push_back(sentence_of(*step));
      return std::max(*step->new_ns - *step->base_ns, 0.0);
    }
    if (!has_lost(steady)) return 0;
    lines_.push_back(sentence_of(*steady));
    if (!steps_.differ && !steps_.are_as_many && steps_.new_steps > steps_.base_steps &&
        steps_.base_steps) {
      lines_.push_back(fmt::format("it has {:.0f} steps, and had {:.0f}.", *steps_.new_steps,
                                   *steps_.base_steps));
      return 0;
    }
    return (*steady->new_ns - *steady->base_ns) / steps_.new_steps.value_or(1);
  }

  void add_steps() {
    // With a profiler attached, the steps are not those that were audited.
    std::vector<AuditFinding> findings =
        state_ == kNoProfiler ? audits_.grown_findings() : std::vector<AuditFinding>();
    std::vector<Cause> causes = causes_in_counts(/*have_regressed=*/true, findings);
    const bool has_counted_cause = !causes.empty();
    add_causes_in_memory(findings, causes);
    const double lost = add_loss_of_steps(has_counted_cause);
    if (const RowComparison* client = find(kClientCase); has_regressed(client) && lines_.empty())
      lines_.push_back(sentence_of(*client));
    // A finding that has a count is not taken as a cause here, because it may grow when anything
    // else becomes slower.
    std::erase_if(findings, [&](const AuditFinding& each) {
      const bool is_cause = !lines_.empty() && each.lost > lost / 4 &&
                            std::ranges::count(kCounts, each.kind, &CountedInfo::finding) == 0;
      if (is_cause) causes.push_back({each.lost, finding_text(each)});
      return is_cause;
    });
    const auto unexplained = [&] {
      return std::accumulate(causes.begin(), causes.end(), lost,
                             [](double rest, const Cause& each) { return rest - each.lost; });
    };
    if (const auto delay = audits_.grown_delay();
        delay && causes.empty() && state_ == kNoProfiler) {
      const RowComparison* step = find(kStepCase);
      const bool is_one_slow_step = has_regressed(step) && step->judgement.rule == Rule::tail;
      if (is_one_slow_step || (lost > 0 && delay->time / steps_.new_steps.value_or(1) > lost / 2))
        causes.push_back({lost, delay->text});
    }
    if (causes.empty() || unexplained() > lost / 2)
      std::ranges::move(causes_in_parts(lost > 0), std::back_inserter(causes));
    const double rest = unexplained();
    // No finding gives this count a cost, so it is charged with the unexplained rest.
    if (has_counted_cause && causes.front().lost == 0) causes.front().lost = rest;
    add_in_order(std::move(causes));
    if (state_ == kNoProfiler && lost > 0 && rest > lost / 2) add_further_changes(rest, findings);
  }

  void add_start() {
    const RowComparison* ready = find(kReadyCase);
    // Captures and the like may also happen in the steps. Unless Ready regressed, the causes found
    // so far explain them.
    if (!has_regressed(ready) && !lines_.empty()) return;
    if (has_regressed(ready)) lines_.push_back(sentence_of(*ready));
    const Rows parts = failing([](const Metric& metric) {
      return metric.unit == Unit::time && !is_part_of_steps(metric) && !is_felt_by_user(metric) &&
             !metric.is_whole_program();
    });
    std::vector<Cause> causes = causes_among(parts, 1);
    if (has_regressed(ready) && state_ == kNoProfiler) {
      for (auto& [lost, text] : audits_.grown_parts_of_start(time_lost(*ready) / 4))
        causes.push_back({lost, std::move(text)});
    }
    add_in_order(std::move(causes));
  }

  const Run& base_;
  std::string state_;
  StepMatch steps_;
  AuditChange audits_;
  /// The rows of `state_`.
  Rows rows_;
  std::map<std::string_view, const Series*> new_series_;
  std::set<std::string> places_;
  std::vector<std::string> lines_;
};

}  // namespace

void word_program_verdict(const Run& base, const Run& next, Comparison& comparison) {
  constexpr std::size_t kMostLines = 7;
  if (comparison.gate != Gate::fail) return;
  std::vector<std::string> lines = Wording(base, next, comparison).lines();
  lines.resize(std::min(lines.size(), kMostLines));
  for (std::string& line : lines) line = trimmed(line);
  comparison.reason = lines.front();
  comparison.causes.assign(lines.begin() + 1, lines.end());
  for (std::string& cause : comparison.causes) {
    if (!cause.starts_with(kCuInitPhase))
      cause.front() = static_cast<char>(std::toupper(cause.front()));
  }
}

std::optional<std::string> reach_of_program(const Comparison& comparison) {
  for (const char* which : {kStepCase, kSteadyCase}) {
    const auto row = std::ranges::find(comparison.rows, program_row(which, kNoProfiler).name,
                                       &RowComparison::name);
    if (row != comparison.rows.end() && row->detectable)
      return fmt::format("; it would have caught a slowdown of {} in {}",
                         percent_text(*row->detectable), subject_of(row->metric));
  }
  const bool has_only_amounts = std::ranges::all_of(comparison.rows, [](const RowComparison& row) {
    return row.metric.is_of_program() && (row.metric.unit != Unit::time || !row.is_judged);
  });
  return has_only_amounts ? std::optional<std::string>("; no time was compared") : std::nullopt;
}

}  // namespace graphbench
