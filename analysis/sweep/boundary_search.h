#pragma once

#include "analysis/sweep/sweep.h"
#include "analysis/sweep/trials.h"

namespace graphbench::sweep {

/// Finds where one symptom first changes between the ends. docs/sweeps.md describes the steps.
class BoundarySearch {
 public:
  BoundarySearch(Trials& trials, const Symptom& symptom, Ends ends)
      : trials_(trials), symptom_(symptom), ends_(ends), misses_(trials.runs().size()) {}

  struct Found {
    Boundary boundary;
    bool is_confirmed = false;
    /// The set-ups after the boundary that are surely like the first end again.
    std::vector<std::size_t> reverted;
  };

  /// Throws SearchEnded.
  Found run();

 private:
  struct Bracket {
    std::size_t before = 0;
    std::size_t after = 0;
    bool operator==(const Bracket&) const = default;
  };

  [[nodiscard]] double odds(std::size_t setup) const;
  [[nodiscard]] bool can_try(std::size_t setup) const;
  /// Returns 1 if the set-up is like the last end, -1 if it is like the first, and 0 if that is not
  /// known.
  [[nodiscard]] int side_of(std::size_t setup) const;
  /// `after` is the first set-up that is like the last end. `before` is the last one ahead of it
  /// that is like the first end.
  [[nodiscard]] Bracket bracket() const;
  void try_once(std::size_t setup);
  void try_until(std::size_t setup, double wanted_odds);
  /// Returns false if no set-up that can be tried is left inside the bracket.
  bool narrow(const Bracket& around);
  /// Looks for set-ups in [from, to) that are not on `side`.
  void check_side(std::size_t from, std::size_t to, int side);
  Found confirm(const Bracket& around);

  Trials& trials_;
  const Symptom& symptom_;
  Ends ends_;
  /// For each set-up, how many steps in a row have given no usable sample.
  std::vector<int> misses_;
};

}  // namespace graphbench::sweep
