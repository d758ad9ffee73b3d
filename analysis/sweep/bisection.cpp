#include "analysis/sweep/bisection.h"

#include <algorithm>

#include "analysis/sweep/boundary_search.h"
#include "model/program.h"
#include "support/strings.h"

namespace graphbench::sweep {
namespace {

class Bisection {
 public:
  Bisection(std::vector<SetupResult> setups, const BisectOptions& options, const RunStep& run_step)
      : options_(options),
        trials_(setups.size(), run_step),
        ends_{0, setups.size() - 1},
        result_{.setups = std::move(setups)} {}

  Result run() {
    try {
      if (find_testable_ends()) {
        compare_ends();
        search_symptoms();
      }
    } catch (const SearchEnded&) {
      result_.reason = "the search did not finish";
    }
    for (std::size_t index = 0; index < result_.setups.size(); ++index) judge_setup(index);
    std::ranges::move(run_warnings(result_.setups), std::back_inserter(result_.warnings));
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::string name(std::size_t setup) const { return result_.setups[setup].name(); }

  bool find_testable_ends() {
    while (ends_.first < ends_.last) {
      of_ends_.assign(2, {});
      trials_.run_ends(ends_, {}, of_ends_);
      const SeriesRuns& runs = trials_.runs();
      const Ends tried = ends_;
      if (!why_untestable(runs[tried.first], runs[tried.last]).empty()) ++ends_.first;
      if (!why_untestable(runs[tried.last], runs[tried.first]).empty()) --ends_.last;
      if (ends_.first == tried.first && ends_.last == tried.last) return true;
    }
    result_.reason = "fewer than two set-ups could be tested";
    return false;
  }

  /// Returns the rows that more rounds could settle.
  std::set<std::string> look_at_ends() {
    for (const std::size_t side : {0, 1}) {
      Run& run = of_ends_[side];
      // An end that was tried before, beside an untestable one, may have left a row out since.
      for (const Series& series : trials_.runs()[side == 0 ? ends_.first : ends_.last].series) {
        if (series_named(run, series.name).samples.empty()) run.series.push_back(series);
      }
      ungate_occasional_rows(run);
      run.context[kCompleteKey] = "true";
      run.context[kInterleavedKey] = "ends";
      run.context[kFirstLookKey] = std::to_string(options_.rounds);
    }
    const Comparison forwards = compare(of_ends_[0], of_ends_[1], options_.compare);
    const Comparison backwards = compare(of_ends_[1], of_ends_[0], options_.compare);
    const Policy& policy = options_.compare.policy;
    symptoms_ = find_symptoms(forwards, trials_.runs(), ends_, false, policy);
    for (auto& fix : find_symptoms(backwards, trials_.runs(), ends_, true, policy)) {
      const auto is_same = [&](const auto& symptom) { return symptom->row == fix->row; };
      if (std::ranges::none_of(symptoms_, is_same)) symptoms_.push_back(std::move(fix));
    }
    result_.gate =
        symptoms_.empty() || forwards.gate == Gate::fail ? forwards.gate : Gate::cannot_judge;
    result_.reason = fmt::format(
        "the ends, {} and {}, show no difference to search for: {}. A fault that begins and ends "
        "between them shows only without --bisect",
        name(ends_.first), name(ends_.last), forwards.reason);
    const auto failing = std::ranges::find_if(forwards.rows, &RowComparison::has_failures);
    if (failing != forwards.rows.end())
      result_.reason += fmt::format(". Note that {} {}", failing->name, failing->judgement.reason);
    std::set<std::string> open = rows_to_repeat(forwards);
    open.merge(rows_to_repeat(backwards));
    return open;
  }

  void compare_ends() {
    // A failure that comes one time in five shows in 20 rounds, but for one search in a hundred.
    constexpr int kRoundsForRareFailures = 20;
    constexpr int kMostRounds = 50;
    std::set<std::string> rows;
    for (int done = 1;; ++done) {
      if (done >= options_.rounds) {
        const std::set<std::string> open = look_at_ends();
        if (done >= kRoundsForRareFailures) rows = open;
        const bool is_spent =
            done >= kMostRounds || (done >= kRoundsForRareFailures && open.empty());
        if (!symptoms_.empty() || is_spent || !options_.has_time()) return;
      }
      trials_.run_ends(ends_, rows, of_ends_);
    }
  }

  /// Takes the symptoms that change at the boundary too off the list.
  void add_other_rows(Boundary& boundary, std::vector<const Symptom*>& symptoms) {
    if (symptoms.empty()) return;
    std::set<std::string> rows;
    for (const Symptom* symptom : symptoms) rows.insert(symptom->scheduled_row);
    std::vector<Run> fresh(2);
    for (int round = 0; round < options_.rounds; ++round)
      trials_.run({boundary.before, boundary.after}, rows, &fresh);
    std::erase_if(symptoms, [&](const Symptom* symptom) {
      // A failure needs no fresh samples, and one that has faulted the GPU gets none.
      const bool is_timed = symptom->is_timed();
      const Run& before = is_timed ? fresh[0] : trials_.runs()[boundary.before];
      const Run& after = is_timed ? fresh[1] : trials_.runs()[boundary.after];
      const bool is_here =
          symptom->is_fix == boundary.is_fix && symptom->confirm(before, after).is_confirmed;
      if (is_here) boundary.rows.push_back(symptom->row);
      return is_here;
    });
  }

  [[nodiscard]] std::string finding(const Boundary& boundary) const {
    std::string text = fmt::format("the first {} set-up is {}, after {}. In {}: {}",
                                   boundary.is_fix ? "fixed" : "bad", name(boundary.after),
                                   name(boundary.before), boundary.rows.front(), boundary.evidence);
    if (boundary.rows.size() > 1)
      text += fmt::format(". It also shows in {}", counted(boundary.rows.size() - 1, "other row"));
    return text;
  }

  void add_doubts(const Symptom& symptom, const BoundarySearch::Found& found) {
    const Boundary& boundary = found.boundary;
    std::vector<std::string> names;
    for (const std::size_t setup : found.reverted) names.push_back(name(setup));
    if (!names.empty()) {
      result_.is_monotonic = false;
      result_.warnings.push_back(
          fmt::format("the results are not monotonic: {} is {} again in {}; a sweep without "
                      "--bisect shows every "
                      "set-up",
                      symptom.row, symptom.is_fix ? "bad" : "good", first_few(names)));
    }
    if (found.is_confirmed && boundary.after > boundary.before + 1) {
      result_.warnings.push_back(
          fmt::format("{} may change as early as {}: {} between the neighbours could not be tested",
                      symptom.row, name(boundary.before + 1),
                      counted(boundary.after - boundary.before - 1, "set-up")));
    }
  }

  void search_symptoms() {
    constexpr std::size_t kMostSearches = 3;
    std::vector<const Symptom*> open;
    for (const auto& symptom : symptoms_) open.push_back(symptom.get());
    std::vector<std::string> unconfirmed;
    while (!open.empty() && searched_.size() < kMostSearches) {
      const Symptom& symptom = *searched_.emplace_back(open.front());
      open.erase(open.begin());
      BoundarySearch::Found found = BoundarySearch(trials_, symptom, ends_).run();
      add_doubts(symptom, found);
      if (found.is_confirmed) {
        add_other_rows(result_.boundaries.emplace_back(found.boundary), open);
        continue;
      }
      unconfirmed.push_back(
          fmt::format("{} differs between the ends ({}), but no boundary was confirmed. The "
                      "likeliest is at {}, "
                      "after {}: {}",
                      symptom.row, symptom.reason, name(found.boundary.after),
                      name(found.boundary.before), found.boundary.evidence));
    }
    if (!open.empty()) {
      result_.warnings.push_back(fmt::format(
          "{} that differ between the ends, such as {}, were not searched; choose them with "
          "--benchmark_filter",
          counted(open.size(), "row"), open.front()->row));
    }
    if (!symptoms_.empty()) conclude(std::move(unconfirmed));
  }

  void conclude(std::vector<std::string> unconfirmed) {
    std::ranges::sort(result_.boundaries, {}, [](const Boundary& boundary) {
      return std::pair(boundary.is_fix, boundary.after);
    });
    std::vector<std::string> findings;
    for (const Boundary& boundary : result_.boundaries) {
      std::optional<std::size_t>& first = boundary.is_fix ? result_.first_fixed : result_.first_bad;
      if (!first) first = boundary.after;
      findings.push_back(finding(boundary));
    }
    if (result_.gate != Gate::fail && result_.first_fixed) result_.gate = Gate::pass;
    const bool is_answered = result_.gate != Gate::fail || result_.first_bad;
    findings.insert(is_answered ? findings.end() : findings.begin(), unconfirmed.begin(),
                    unconfirmed.end());
    result_.reason = findings.front();
    result_.warnings.insert(result_.warnings.begin(), findings.begin() + 1, findings.end());
  }

  void judge_setup(std::size_t index) {
    const SeriesRuns& runs = trials_.runs();
    SetupResult& setup = result_.setups[index];
    setup.run = runs[index];
    if (setup.run.series.empty()) return;
    const bool is_inside = index >= ends_.first && index <= ends_.last;
    setup.verdict = SetupVerdict::cannot_judge;
    if (symptoms_.empty() && result_.gate == Gate::pass) setup.verdict = SetupVerdict::pass;
    for (const Symptom* symptom : searched_) {
      const Evidence evidence = symptom->weigh(runs, index);
      if (evidence.trials == 0 || setup.verdict == SetupVerdict::fail) continue;
      const bool is_affected = (evidence.log_odds > 0) != symptom->is_fix;
      setup.verdict = is_affected ? SetupVerdict::fail : SetupVerdict::pass;
      setup.reason = evidence.text;
    }
    const std::string obstacle =
        why_untestable(setup.run, runs[is_inside ? ends_.first : ends_.last]);
    if (!is_inside || setup.run.context.contains(kUnloadableKey) ||
        (setup.verdict == SetupVerdict::cannot_judge && !obstacle.empty())) {
      setup.verdict = SetupVerdict::untestable;
      setup.reason = obstacle;
    } else if (index == ends_.first) {
      setup.verdict = SetupVerdict::base;
    } else if (setup.verdict == SetupVerdict::cannot_judge) {
      add_other_failure(setup);
    }
  }

  /// A set-up that always crashes has no time to search by, and is still bad.
  void add_other_failure(SetupResult& setup) {
    for (const Symptom* symptom : searched_) {
      const Series& series = series_named(setup.run, symptom->scheduled_row);
      if (series.count(Outcome::failed) == 0) continue;
      setup.verdict = SetupVerdict::fail;
      setup.reason = series.first_message(Outcome::failed);
      result_.warnings.push_back(
          fmt::format("the search stepped around {}, which {}", setup.name(), setup.reason));
      return;
    }
  }

  const BisectOptions& options_;
  Trials trials_;
  Ends ends_;
  /// The samples of the rounds in which the two ends ran together.
  std::vector<Run> of_ends_;
  Symptoms symptoms_;
  std::vector<const Symptom*> searched_;
  Result result_;
};

}  // namespace

Result bisect(std::vector<SetupResult> setups, const BisectOptions& options,
              const RunStep& run_step) {
  return Bisection(std::move(setups), options, run_step).run();
}

}  // namespace graphbench::sweep
