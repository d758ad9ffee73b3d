#pragma once

#include <functional>

#include "analysis/compare/comparison.h"

namespace graphbench::sweep {

enum class SetupVerdict { base, pass, fail, cannot_judge, untestable, untested };

std::string_view verdict_name(SetupVerdict verdict);

struct SetupResult {
  /// As the user gave them, and then its command if each set-up has its own.
  std::string flags;
  /// Its results file. Empty if it has none.
  std::string file;
  Run run;
  SetupVerdict verdict = SetupVerdict::untested;
  std::string reason;
  /// With the base. A bisection has none, because it does not measure the set-ups together.
  std::optional<Comparison> comparison;

  /// The flags, or a word for there being none.
  [[nodiscard]] std::string name() const { return flags.empty() ? "(no flags)" : flags; }
};

struct Boundary {
  std::size_t before = 0;
  std::size_t after = 0;
  bool is_fix = false;
  /// The row that was searched by, and then the others that change there.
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

/// Why the run says nothing of its set-up: it cannot load, it skipped every row, or it lacks one of
/// the `other` run's states. Empty if it says something.
std::string why_untestable(const Run& run, const Run& other = {});

/// Each note of the runs once, with the set-ups that have it.
std::vector<std::string> run_warnings(const std::vector<SetupResult>& setups);

/// `setups` have their flags, files and runs, which were measured in the same rounds.
Result judge_sweep(std::vector<SetupResult> setups, const CompareOptions& options);

/// With each of the set-ups' names that is a key of `names` replaced, wherever it is said.
Result renamed(Result result, const std::map<std::string, std::string>& names);

/// The rows that more rounds could settle, in the set-ups for which `is_measured` holds.
std::set<std::string> rows_to_repeat(const Result& result,
                                     const std::function<bool(std::size_t)>& is_measured);

}  // namespace graphbench::sweep
