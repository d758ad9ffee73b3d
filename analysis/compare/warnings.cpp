#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/judging.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

using Warnings = std::vector<std::string>;

Warnings warnings_of_run(const Run& run, bool compares_times) {
  Warnings lines = run.caveats;
  std::ranges::move(split(run.fact(kNotesKey), '\n'), std::back_inserter(lines));
  if (!run.failed_attempt.empty()) lines.push_back(run.failed_attempt);
  if (!run.is_complete()) lines.push_back("incomplete: " + run.fact(kIncompleteReasonKey));
  const auto failing = std::ranges::find_if(
      run.series, [](const Series& series) { return series.count(Outcome::failed) > 0; });
  if (failing != run.series.end() && run.count(Outcome::measured) == 0) {
    lines.push_back("nothing was measured: " + failing->first_message(Outcome::failed));
  }
  std::size_t rounds = 0;
  for (const Series& series : run.series) rounds = std::max(rounds, series.samples.size());
  if (compares_times && rounds > 0 && rounds < kFewestSamples) {
    lines.push_back(fmt::format("only {}, and times are compared from {} on",
                                counted(rounds, "round"), kFewestSamples));
  }
  return lines;
}

/// Says whose each line is, and gives a line that both runs have once.
Warnings warnings_by_side(const Warnings& of_base, const Warnings& of_new) {
  Warnings warnings;
  for (const std::string& line : of_base)
    warnings.push_back((std::ranges::count(of_new, line) > 0 ? "both runs: " : "the base: ") +
                       line);
  for (const std::string& line : of_new) {
    if (std::ranges::count(of_base, line) == 0) warnings.push_back("the new run: " + line);
  }
  return warnings;
}

/// Such as " (its filter is 'Init')", for each way in which `run` chose its rows differently.
std::string selection_text(const Run& run, const Run& other) {
  std::vector<std::string> parts;
  for (const auto& [key, what] :
       {std::pair{kFilterKey, "filter"}, {kSuiteKey, "suite"}, {kStatesKey, "profiler list"}}) {
    if (!run.fact(key).empty() && run.fact(key) != other.fact(key))
      parts.push_back(fmt::format("its {} is '{}'", what, run.fact(key)));
  }
  return parts.empty() ? "" : fmt::format(" ({})", list_text(parts));
}

void add_coverage_warnings(const Run& base, const Run& next, const std::vector<RowComparison>& rows,
                           Warnings& warnings) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count_if(rows, [&](const RowComparison& row) {
      return row.judgement.verdict == verdict && !row.is_judged;
    });
  };
  if (const auto added = count(Verdict::added)) {
    warnings.push_back(fmt::format("not compared: {} of {}, which the base lacks{}", added,
                                   counted(rows.size(), "row"), selection_text(base, next)));
  }
  const std::string narrowing = selection_text(next, base);
  if (count(Verdict::missing) > 0 && !narrowing.empty())
    warnings.push_back(fmt::format("the new run chose other rows{}", narrowing));
}

void add_turns_warning(const Run& base, const Run& next, Warnings& warnings) {
  const auto took_turns = [](const Run& run) {
    return std::ranges::any_of(run.series, &Series::took_turns);
  };
  if (took_turns(base) == took_turns(next)) return;
  warnings.push_back(fmt::format(
      "only the workers of {} took turns with others, as in ab. That changes some host-bound "
      "rows, and may mimic or hide a regression; compare runs that were made in the same way",
      took_turns(base) ? "the base" : "the new run"));
}

}  // namespace

std::vector<std::string> comparison_warnings(const Run& base, const Run& next,
                                             const std::vector<RowComparison>& rows,
                                             const Policy& policy, const OtherCauses& others) {
  const bool compares_times = std::ranges::any_of(rows, [](const RowComparison& row) {
    return row.metric.gating == Gating::threshold && row.judgement.verdict != Verdict::skipped;
  });
  Warnings warnings = warnings_by_side(warnings_of_run(base, compares_times),
                                       warnings_of_run(next, compares_times));
  add_coverage_warnings(base, next, rows, warnings);
  add_turns_warning(base, next, warnings);
  if (const double drift = others.control.value_or(1);
      compares_times && std::max(drift, 1 / drift) >= kChangedHost) {
    warnings.push_back(fmt::format(
        "the control, which uses no CUDA, took {} times as long in the new run, so the host itself "
        "changed; graphbench ab is immune to that",
        short_number(drift)));
  }
  std::map<std::string, Metric> metrics;
  for (const Run* run : {&base, &next}) {
    for (const Series& series : run->series) metrics[series.name] = series.metric;
  }
  std::ranges::move(policy.check_against(metrics), std::back_inserter(warnings));
  return warnings;
}

}  // namespace graphbench
