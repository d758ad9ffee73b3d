#include "analysis/sweep/sweep.h"

#include <algorithm>

#include "support/strings.h"

namespace graphbench::sweep {
namespace {

/// A program's first run does not count, because it is made whichever states were asked for.
bool has_own_results(const Series& series) {
  return series.count(Outcome::skipped) < series.samples.size() && !series.is_of_first_run();
}

std::set<std::string> states_with_results(const Run& run) {
  std::set<std::string> states;
  for (const Series& series : run.series) {
    if (has_own_results(series)) states.insert(series.metric.profiler);
  }
  return states;
}

SetupVerdict verdict_of(Gate gate) {
  if (gate == Gate::cannot_judge) return SetupVerdict::cannot_judge;
  return gate == Gate::fail ? SetupVerdict::fail : SetupVerdict::pass;
}

void judge_setup(const Run& base, const CompareOptions& options, SetupResult& setup) {
  const Comparison& comparison = setup.comparison.emplace(compare(base, setup.run, options));
  const std::set<std::string> lacking = states_lacking(setup.run, base);
  const auto worst = std::ranges::find_if(comparison.rows, [&](const RowComparison& row) {
    return row.judgement.gate == Gate::fail && !lacking.contains(row.metric.profiler);
  });
  if (worst == comparison.rows.end() && !lacking.empty()) {
    setup.verdict = SetupVerdict::untestable;
    setup.reason = why_untestable(setup.run, base);
    return;
  }
  setup.verdict = verdict_of(comparison.gate);
  setup.reason = comparison.reason_with_cause();
  if (worst != comparison.rows.end() && !worst->metric.is_of_program())
    setup.reason += fmt::format(", such as {}: {}", worst->name, worst->judgement.text());
}

/// The first set-up that can be tested in every state that another can.
std::optional<std::size_t> choose_base(std::vector<SetupResult>& setups) {
  const Run& fullest = std::ranges::max_element(setups, {}, [](const SetupResult& setup) {
                         return states_with_results(setup.run).size();
                       })->run;
  std::optional<std::size_t> base;
  for (std::size_t index = 0; index < setups.size(); ++index) {
    SetupResult& setup = setups[index];
    setup.reason = base ? why_untestable(setup.run) : why_untestable(setup.run, fullest);
    if (!setup.reason.empty()) setup.verdict = SetupVerdict::untestable;
    if (base || !setup.reason.empty()) continue;
    base = index;
    setup.verdict = SetupVerdict::base;
    if (const std::size_t failed = setup.run.count(Outcome::failed))
      setup.reason = counted(failed, "sample") + " failed";
  }
  return base;
}

std::vector<std::string> names_with(const std::vector<SetupResult>& setups, SetupVerdict verdict,
                                    std::size_t from, std::size_t to) {
  std::vector<std::string> names;
  for (std::size_t index = from; index < to; ++index) {
    if (setups[index].verdict == verdict) names.push_back(setups[index].name());
  }
  return names;
}

void name_first_bad(std::size_t bad, Result& result) {
  const std::vector<SetupResult>& setups = result.setups;
  result.gate = Gate::fail;
  result.reason =
      fmt::format("the first bad set-up is {}: {}", setups[bad].name(), setups[bad].reason);
  std::size_t open = bad;
  while (setups[open - 1].verdict == SetupVerdict::untestable ||
         setups[open - 1].verdict == SetupVerdict::cannot_judge)
    --open;
  if (open < bad) {
    result.warnings.push_back(fmt::format(
        "the harm may begin as early as {}, which could not be judged", setups[open].name()));
  }
  const auto later = names_with(setups, SetupVerdict::pass, bad, setups.size());
  result.is_monotonic = later.empty();
  if (!later.empty())
    result.warnings.push_back("the results are not monotonic: later set-ups pass: " +
                              first_few(later));
}

void conclude_sweep(Result& result) {
  const std::vector<SetupResult>& setups = result.setups;
  for (std::size_t index = setups.size(); index-- > 0;) {
    const SetupResult& setup = setups[index];
    if (setup.verdict == SetupVerdict::fail) result.first_bad = index;
    const auto is_fixed = [](const RowComparison& row) {
      return row.judgement.verdict == Verdict::fixed;
    };
    if (setup.comparison && std::ranges::any_of(setup.comparison->rows, is_fixed))
      result.first_fixed = index;
  }
  if (result.first_bad) return name_first_bad(*result.first_bad, result);

  const auto all_with = [&](SetupVerdict verdict) {
    return names_with(setups, verdict, 0, setups.size());
  };
  const auto open = std::ranges::find(setups, SetupVerdict::cannot_judge, &SetupResult::verdict);
  if (open != setups.end()) {
    result.reason = fmt::format("{}: {}", open->name(), open->reason);
  } else if (const std::size_t passed = all_with(SetupVerdict::pass).size()) {
    result.gate = Gate::pass;
    result.reason = fmt::format("no regression in {}", counted(passed, "set-up"));
  } else {
    result.reason = "fewer than two set-ups could be tested";
  }
  if (const auto untestable = all_with(SetupVerdict::untestable); !untestable.empty())
    result.reason += "; untestable: " + first_few(untestable);
  if (result.first_fixed)
    result.reason +=
        "; a failure of the base is first gone in " + setups[*result.first_fixed].name();
}

}  // namespace

std::string_view verdict_name(SetupVerdict verdict) {
  constexpr std::array<std::string_view, 6> kNames = {"base",         "pass",       "fail",
                                                      "cannot_judge", "untestable", "untested"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::set<std::string> states_lacking(const Run& run, const Run& other) {
  const std::set<std::string> own = states_with_results(run);
  const std::set<std::string> others = states_with_results(other);
  std::set<std::string> lacking;
  for (const Series& series : run.series) {
    const std::string& state = series.metric.profiler;
    if (series.count(Outcome::skipped) > 0 && !own.contains(state) && others.contains(state))
      lacking.insert(state);
  }
  return lacking;
}

std::string why_untestable(const Run& run, const Run& other) {
  if (run.context.contains(kUnloadableKey)) return run.fact(kUnloadableKey);
  const bool has_results = !states_with_results(run).empty();
  const std::set<std::string> lacking = states_lacking(run, other);
  for (const Series& series : run.series) {
    if (series.count(Outcome::skipped) > 0 &&
        (!has_results || lacking.contains(series.metric.profiler)))
      return fmt::format("it skips {}: {}", series.name, series.first_message(Outcome::skipped));
  }
  return "";
}

std::vector<std::string> run_warnings(const std::vector<SetupResult>& setups) {
  std::map<std::string, std::vector<std::string>> setups_by_note;
  std::set<std::string> drivers;
  for (const SetupResult& setup : setups) {
    for (const std::string& note : split(setup.run.fact(kNotesKey), '\n'))
      setups_by_note[note].push_back(setup.name());
    if (setup.run.context.contains(kDriverLibraryKey))
      drivers.insert(setup.run.fact(kDriverLibraryKey));
  }
  std::vector<std::string> warnings;
  warnings.reserve(setups_by_note.size() + 1);
  for (const auto& [note, names] : setups_by_note)
    warnings.push_back(names.size() == setups.size() ? note : first_few(names) + ": " + note);
  if (drivers.size() > 1) warnings.emplace_back(kUserModeOnlyWarning);
  return warnings;
}

Result judge_sweep(std::vector<SetupResult> setups, const CompareOptions& options) {
  Result result{.warnings = run_warnings(setups)};
  if (const std::optional<std::size_t> base = choose_base(setups)) {
    for (SetupResult& setup : setups) {
      if (setup.verdict == SetupVerdict::untested) judge_setup(setups[*base].run, options, setup);
    }
    if (*base > 0) {
      result.warnings.push_back(fmt::format("{} is untestable, so the base is {}",
                                            setups.front().name(), setups[*base].name()));
    }
    std::map<std::string, Metric> metrics;
    for (const Series& series : setups[*base].run.series) metrics[series.name] = series.metric;
    std::ranges::move(options.policy.check_against(metrics), std::back_inserter(result.warnings));
  }
  result.setups = std::move(setups);
  conclude_sweep(result);
  return result;
}

Result renamed(Result result, const std::map<std::string, std::string>& names) {
  const auto rename = [&](std::string& text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      // Reverse order tries a longer name before its prefix.
      const auto name = std::find_if(names.rbegin(), names.rend(), [&](const auto& each) {
        return std::string_view(text).substr(at).starts_with(each.first);
      });
      if (name == names.rend()) continue;
      text.replace(at, name->first.size(), name->second);
      at += name->second.size() - 1;
    }
  };
  rename(result.reason);
  std::ranges::for_each(result.warnings, rename);
  for (Boundary& boundary : result.boundaries) rename(boundary.evidence);
  for (SetupResult& setup : result.setups) {
    rename(setup.flags);
    rename(setup.reason);
  }
  return result;
}

std::set<std::string> rows_to_repeat(const Result& result,
                                     const std::function<bool(std::size_t)>& is_measured) {
  std::set<std::string> rows;
  for (std::size_t index = 0; index < result.setups.size(); ++index) {
    const SetupResult& setup = result.setups[index];
    if (setup.verdict == SetupVerdict::base && !is_measured(index)) return {};
    if (setup.comparison && is_measured(index))
      rows.merge(graphbench::rows_to_repeat(*setup.comparison));
  }
  return rows;
}

}  // namespace graphbench::sweep
