#pragma once

#include "analysis/sweep/bisection.h"

namespace graphbench::sweep {

/// The base of a bisection and one other set-up, measured together in every row, as by `ab`.
/// Measuring throws SearchEnded.
class SetupPair {
 public:
  /// Runs their first round.
  SetupPair(Trials& trials, Ends ends, const BisectOptions& options);

  enum class Purpose {
    /// Looks for a break or a fix. If it sees neither it takes more rounds, in case a failure is
    /// rare.
    find_any_change,
    find_harm,
  };
  /// Runs rounds until there is a symptom, or no more are called for. As in `ab`, a row that fails
  /// by a statistical rule is measured again before it counts as a symptom.
  const Comparison& compare(Purpose purpose);
  /// Stops counting a symptom against the set-up, because fresh rounds did not show it again.
  void withdraw(const Symptom& symptom) { withdrawn_.insert(symptom.row); }

  [[nodiscard]] Ends ends() const { return ends_; }
  /// Worst first, and breaks before fixes.
  [[nodiscard]] const Symptoms& symptoms() const { return symptoms_; }
  /// Returns nothing until compare() has run.
  [[nodiscard]] std::optional<Gate> gate() const;
  /// Says why the gate is what it is. A failure names the worst row.
  [[nodiscard]] std::string reason() const;

 private:
  /// Compares the rounds so far, and returns the rows that more rounds could settle.
  std::set<std::string> look(Purpose purpose);
  /// Returns the rows to repeat, and adds those of them that fail to `unconfirmed_`.
  std::set<std::string> take_open_rows(const Comparison& comparison);
  [[nodiscard]] bool is_every_break_withdrawn() const;

  Trials& trials_;
  Ends ends_;
  const BisectOptions& options_;
  /// The samples of the rounds in which the two ran together.
  std::vector<Run> runs_{2};
  std::optional<Comparison> comparison_;
  Symptoms symptoms_;
  /// The rows to run again, to confirm the failures that the last look found.
  std::set<std::string> unconfirmed_;
  std::set<std::string> withdrawn_;
};

/// Whether the few trials of a search give cause to compare a set-up with the base.
bool looks_harmed(const Run& base, const Run& setup, const Policy& policy);

/// Whether the base has no gated times to compare with, and the set-up has measured each of the
/// base's rows.
bool has_run_all_that_can_be_judged(const Run& base, const Run& setup);

}  // namespace graphbench::sweep
