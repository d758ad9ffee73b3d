#include "analysis/sweep/bisection.h"

#include <algorithm>

#include "analysis/sweep/boundary_search.h"
#include "analysis/sweep/setup_pair.h"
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
      if (SetupPair* ends = find_testable_ends()) {
        compare_ends(*ends);
        search_symptoms(*ends);
        search_earlier_harm();
        const bool had_break = result_.gate == Gate::fail;
        if (had_break) result_.gate = ends->gate().value();
        if (!ends->symptoms().empty()) conclude(had_break);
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

  SetupPair& pair_with_base(std::size_t setup) {
    return pairs_.try_emplace(setup, trials_, Ends{ends_.first, setup}, options_).first->second;
  }

  /// Moves the ends inwards until both can be tested. Returns null if fewer than two set-ups can
  /// be.
  SetupPair* find_testable_ends() {
    while (ends_.first < ends_.last) {
      pairs_.clear();
      SetupPair& pair = pair_with_base(ends_.last);
      const SeriesRuns& runs = trials_.runs();
      const Ends tried = ends_;
      if (!why_untestable(runs[tried.first], runs[tried.last]).empty()) ++ends_.first;
      if (!why_untestable(runs[tried.last], runs[tried.first]).empty()) --ends_.last;
      if (ends_.first == tried.first && ends_.last == tried.last) return &pair;
    }
    result_.reason = "fewer than two set-ups could be tested";
    return nullptr;
  }

  void compare_ends(SetupPair& ends) {
    const Comparison& forwards = ends.compare(SetupPair::Purpose::find_any_change);
    result_.gate =
        ends.symptoms().empty() || forwards.gate == Gate::fail ? forwards.gate : Gate::cannot_judge;
    result_.reason = fmt::format(
        "the ends, {} and {}, show no difference to search for: {}. A fault that begins and ends "
        "between them shows only without --bisect",
        name(ends_.first), name(ends_.last), forwards.reason);
    const auto failing = std::ranges::find_if(forwards.rows, &RowComparison::has_failures);
    if (failing != forwards.rows.end())
      result_.reason += fmt::format(". Note that {} {}", failing->name, failing->judgement.reason);
  }

  /// Adds to the boundary the other symptoms that change there too, and removes them from
  /// `symptoms`.
  void add_other_rows(Boundary& boundary, std::vector<const Symptom*>& symptoms) {
    if (symptoms.empty()) return;
    std::set<std::string> rows;
    for (const Symptom* symptom : symptoms) rows.insert(symptom->scheduled_row);
    std::vector<Run> fresh(2);
    for (int round = 0; round < options_.rounds; ++round)
      trials_.run({boundary.before, boundary.after}, rows, &fresh);
    std::erase_if(symptoms, [&](const Symptom* symptom) {
      // Only times are confirmed from the fresh samples. A failure does not need them, and a row
      // that has faulted the GPU is not run again.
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
    const bool is_first =
        boundary.after == (boundary.is_fix ? result_.first_fixed : result_.first_bad);
    std::string text =
        fmt::format("{} {} set-up is {}, after {}. In {}: {}", is_first ? "the first" : "another",
                    boundary.is_fix ? "fixed" : "bad", name(boundary.after), name(boundary.before),
                    boundary.rows.front(), boundary.evidence);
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
                      "--bisect shows every set-up",
                      symptom.row, symptom.is_fix ? "bad" : "good", first_few(names)));
    }
    if (found.is_confirmed && boundary.after > boundary.before + 1) {
      result_.warnings.push_back(
          fmt::format("{} may change as early as {}: {} between the neighbours could not be tested",
                      symptom.row, name(boundary.before + 1),
                      counted(boundary.after - boundary.before - 1, "set-up")));
    }
  }

  /// A slowdown with no boundary either creeps in over several set-ups or was never there. Fresh
  /// rounds of the ends tell which, for all the `open` symptoms, since a bad minute hits many rows.
  void withdraw_refuted(SetupPair& pair, std::vector<const Symptom*>& open) {
    constexpr int kRounds = 24;
    const auto [first, last] = pair.ends();
    std::set<std::string> rows;
    for (const Symptom* symptom : open) {
      if (symptom->is_statistical) rows.insert(symptom->scheduled_row);
    }
    std::vector<Run> fresh(2);
    for (int round = 0; round < kRounds; ++round) trials_.run_ends(pair.ends(), rows, fresh);
    std::vector<std::string> names;
    std::erase_if(open, [&](const Symptom* symptom) {
      if (!symptom->is_statistical || !symptom->confirm(fresh[0], fresh[1]).is_refuted)
        return false;
      pair.withdraw(*symptom);
      names.push_back(symptom->row);
      return true;
    });
    if (names.empty()) return;
    unconfirmed_.push_back(
        fmt::format("{} and {} differed at first, but not in {} fresh rounds: {}", name(first),
                    name(last), kRounds, first_few(names)));
  }

  void search_symptoms(SetupPair& pair) {
    constexpr int kMostSearches = 3;
    std::vector<const Symptom*> open;
    for (const auto& symptom : pair.symptoms()) open.push_back(symptom.get());
    for (int search = 0; !open.empty() && search < kMostSearches; ++search) {
      const Symptom& symptom = *open.front();
      BoundarySearch::Found found = BoundarySearch(trials_, symptom, pair.ends()).run();
      if (!found.is_confirmed && symptom.is_statistical) withdraw_refuted(pair, open);
      if (std::erase(open, &symptom) == 0) continue;
      searched_.push_back(&symptom);
      add_doubts(symptom, found);
      if (found.is_confirmed) {
        add_other_rows(result_.boundaries.emplace_back(found.boundary), open);
        continue;
      }
      unconfirmed_.push_back(fmt::format(
          "{} differs between {} and {} ({}), but no boundary was confirmed. The likeliest is at "
          "{}, after {}: {}",
          symptom.row, name(pair.ends().first), name(pair.ends().last), symptom.reason,
          name(found.boundary.after), name(found.boundary.before), found.boundary.evidence));
    }
    if (!open.empty()) {
      result_.warnings.push_back(fmt::format(
          "{} that differ between {} and {}, such as {}, were not searched; choose them with "
          "--benchmark_filter",
          counted(open.size(), "row"), name(pair.ends().first), name(pair.ends().last),
          open.front()->row));
    }
  }

  /// The earliest boundary that is not a fix, or null if there is none.
  [[nodiscard]] const Boundary* first_break() const {
    const Boundary* first = nullptr;
    for (const Boundary& boundary : result_.boundaries) {
      if (!boundary.is_fix && (first == nullptr || boundary.after < first->after))
        first = &boundary;
    }
    return first;
  }

  /// The next set-up to compare with the base in full. That is the one just before the earliest
  /// break, or an earlier one whose trials hint at harm.
  [[nodiscard]] std::optional<std::size_t> next_suspect() const {
    const SeriesRuns& runs = trials_.runs();
    const Boundary* first = first_break();
    for (std::size_t setup = ends_.first + 1; first != nullptr && setup < first->after; ++setup) {
      if (pairs_.contains(setup) || !why_untestable(runs[setup], runs[ends_.first]).empty())
        continue;
      if (setup == first->before ||
          looks_harmed(runs[ends_.first], runs[setup], options_.compare.policy))
        return setup;
    }
    return std::nullopt;
  }

  /// A search follows one symptom and ignores other harm, so the set-ups before its break may be
  /// bad in another way.
  void search_earlier_harm() {
    while (const std::optional<std::size_t> suspect = next_suspect()) {
      SetupPair& pair = pair_with_base(*suspect);
      pair.compare(SetupPair::Purpose::find_harm);
      search_symptoms(pair);
    }
  }

  void conclude(bool had_break) {
    // A boundary is not the first bad set-up if an earlier one is known to be bad.
    const Boundary* first = first_break();
    const bool has_earlier_harm =
        first != nullptr && std::ranges::any_of(pairs_, [&](const auto& entry) {
          return entry.first < first->after && entry.second.gate() == Gate::fail;
        });
    if (first != nullptr && !has_earlier_harm) result_.first_bad = first->after;
    std::ranges::stable_sort(result_.boundaries, {}, [](const Boundary& boundary) {
      return std::pair(boundary.is_fix, boundary.after);
    });
    std::vector<std::string> findings;
    for (const Boundary& boundary : result_.boundaries) {
      if (boundary.is_fix && !result_.first_fixed) result_.first_fixed = boundary.after;
      findings.push_back(finding(boundary));
    }
    if (!had_break && result_.first_fixed) result_.gate = Gate::pass;
    const bool is_answered = result_.gate != Gate::fail || result_.first_bad;
    findings.insert(is_answered ? findings.end() : findings.begin(), unconfirmed_.begin(),
                    unconfirmed_.end());
    result_.reason = findings.front();
    result_.warnings.insert(result_.warnings.begin(), findings.begin() + 1, findings.end());
  }

  void judge_setup(std::size_t index) {
    const SeriesRuns& runs = trials_.runs();
    SetupResult& setup = result_.setups[index];
    setup.run = runs[index];
    if (setup.run.series.empty()) return;
    const bool is_inside = index >= ends_.first && index <= ends_.last;
    const std::string obstacle =
        why_untestable(setup.run, runs[is_inside ? ends_.first : ends_.last]);
    judge_by_symptoms(index);
    if (!is_inside || setup.run.context.contains(kUnloadableKey) ||
        (setup.verdict != SetupVerdict::fail && !obstacle.empty())) {
      setup.verdict = SetupVerdict::untestable;
      setup.reason = obstacle;
    } else if (index == ends_.first) {
      setup.verdict = SetupVerdict::base;
    } else if (setup.verdict != SetupVerdict::fail) {
      judge_other_harm(index);
    }
  }

  /// Never gives a pass, because a set-up without the symptoms may still have other harm.
  void judge_by_symptoms(std::size_t index) {
    SetupResult& setup = result_.setups[index];
    setup.verdict = SetupVerdict::cannot_judge;
    for (const Symptom* symptom : searched_) {
      const Evidence evidence = symptom->weigh(trials_.runs(), index);
      if (evidence.trials == 0 || setup.verdict == SetupVerdict::fail) continue;
      if ((evidence.log_odds > 0) != symptom->is_fix) setup.verdict = SetupVerdict::fail;
      setup.reason = evidence.text;
    }
  }

  void judge_other_harm(std::size_t index) {
    SetupResult& setup = result_.setups[index];
    const auto pair = pairs_.find(index);
    const std::optional<Gate> gate = pair != pairs_.end() ? pair->second.gate() : std::nullopt;
    const auto failing = std::ranges::find_if(
        setup.run.series, [](const Series& series) { return series.count(Outcome::failed) > 0; });
    const bool has_failures = failing != setup.run.series.end();
    // If the base has no times, as when it always crashes, a set-up passes just by running.
    const bool is_fixed = !has_failures && !searched_.empty() &&
                          has_run_all_that_can_be_judged(trials_.runs()[ends_.first], setup.run);
    if (gate == Gate::pass || (is_fixed && gate != Gate::fail)) {
      setup.verdict = SetupVerdict::pass;
    } else if (gate) {
      if (gate == Gate::fail) setup.verdict = SetupVerdict::fail;
      setup.reason = pair->second.reason();
    } else if (has_failures &&
               series_named(trials_.runs()[ends_.first], failing->name).count(Outcome::failed) ==
                   0) {
      setup.verdict = SetupVerdict::fail;
      setup.reason = failing->first_message(Outcome::failed);
    } else {
      setup.reason += setup.reason.empty() ? "" : "; ";
      setup.reason += "it was not compared with the base in full";
    }
  }

  const BisectOptions& options_;
  Trials trials_;
  Ends ends_;
  /// The set-ups that were compared with the base in every row. They own the symptoms.
  std::map<std::size_t, SetupPair> pairs_;
  std::vector<const Symptom*> searched_;
  std::vector<std::string> unconfirmed_;
  Result result_;
};

}  // namespace

Result bisect(std::vector<SetupResult> setups, const BisectOptions& options,
              const RunStep& run_step) {
  return Bisection(std::move(setups), options, run_step).run();
}

}  // namespace graphbench::sweep
