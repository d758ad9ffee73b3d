#pragma once

#include <functional>

#include "analysis/compare/comparison.h"

namespace graphbench::sweep {

enum class SetupVerdict { base, pass, fail, cannot_judge, untestable, untested };

std::string_view verdict_name(SetupVerdict verdict);

struct SetupResult {
  /// The flags as the user gave them, followed by the command if each set-up has its own.
  std::string flags;
  /// Its results file. Empty if it has none.
  std::string file;
  Run run;
  SetupVerdict verdict = SetupVerdict::untested;
  std::string reason;
  /// The comparison with the base. A bisection has none, because it does not measure the set-ups
  /// together.
  std::optional<Comparison> comparison;

  /// The flags, or a word for there being none.
  [[nodiscard]] std::string name() const { return flags.empty() ? "(no flags)" : flags; }
};

struct Boundary {
  std::size_t before = 0;
  std::size_t after = 0;
  bool is_fix = false;
  /// The row that the search followed, and then the others that change at this boundary.
  std::vector<std::string> rows;
  std::string evidence;
};

struct Result {
  Gate gate = Gate::cannot_judge;
  std::string reason;
  std::vector<SetupResult> setups;
  std::optional<std::size_t> first_bad;
  std::optional<std::size_t> first_fixed;
  /// False if a good set-up was seen after a bad one, or a bad one after a fix.
  bool is_monotonic = true;
  std::vector<Boundary> boundaries;
  std::vector<std::string> warnings;
};

/// The profiler states whose rows `run` skipped, and `other` did not.
std::set<std::string> states_lacking(const Run& run, const Run& other);

/// Says why the set-up cannot be tested: its driver cannot load, it skipped every row, or it lacks
/// one of the `other` run's states. Returns an empty text if it can be tested.
std::string why_untestable(const Run& run, const Run& other = {});

/// Each note of the runs once, with the set-ups that have it.
std::vector<std::string> run_warnings(const std::vector<SetupResult>& setups);

/// Each of the `setups` must have its flags, file and run. The runs must come from the same rounds.
Result judge_sweep(std::vector<SetupResult> setups, const CompareOptions& options);

/// Replaces each key of `names` by its value, in the set-ups' names and in every text of the
/// result.
Result renamed(Result result, const std::map<std::string, std::string>& names);

/// The rows that more rounds could settle, in the set-ups for which `is_measured` holds.
std::set<std::string> rows_to_repeat(const Result& result,
                                     const std::function<bool(std::size_t)>& is_measured);

}  // namespace graphbench::sweep
