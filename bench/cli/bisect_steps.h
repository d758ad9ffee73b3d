#pragma once

#include "analysis/sweep/bisection.h"
#include "bench/cli/sides.h"

namespace graphbench::cli {

/// Runs the steps of a bisection, and keeps them in a results file for each set-up that it tries.
/// If those files hold an unfinished search, its saved steps are returned first, without being run
/// again.
class BisectSteps {
 public:
  /// Throws UsageError if the files hold an unfinished search with other settings.
  BisectSteps(Measurement& measurement, const std::vector<NamedSetup>& setups);

  /// See sweep::RunStep.
  std::vector<Run> run(runner::Scheduler& scheduler, const std::vector<sweep::Trial>& trials);

  [[nodiscard]] bool has_file(std::size_t setup) const { return variant_of_.contains(setup); }

 private:
  /// Returns false if the user interrupts.
  bool add_variant(std::size_t setup);
  void resume(std::size_t setup, const Run& saved);
  [[nodiscard]] runner::Variant& variant(std::size_t setup) const;
  [[nodiscard]] Run samples_of_step(std::size_t setup) const;
  [[nodiscard]] bool is_saved(const std::vector<sweep::Trial>& trials) const;
  bool measure(runner::Scheduler& scheduler, const std::vector<sweep::Trial>& trials);

  Measurement& measurement_;
  const std::vector<NamedSetup>& setups_;
  std::map<std::size_t, std::size_t> variant_of_;
  /// The rows that the user chose, by set-up.
  std::map<std::size_t, std::vector<protocol::Row>> chosen_rows_;
  /// The files of an earlier, finished search. They are removed once this search has results.
  std::map<std::size_t, std::string> outdated_files_;
  int step_ = 0;
  int saved_steps_ = 0;
  std::string last_announced_;
};

}  // namespace graphbench::cli
