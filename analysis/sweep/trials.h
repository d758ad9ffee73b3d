#pragma once

#include <functional>

#include "analysis/sweep/symptom.h"

namespace graphbench::sweep {

/// What one set-up runs in a step. A step is one round of one or two set-ups.
struct Trial {
  std::size_t setup = 0;
  /// The rows to run. Empty means all that the user chose.
  std::set<std::string> rows;
  std::set<std::string> left_out;
};

/// Runs a step, and returns one run for each trial, with only that step's samples. Each sample has
/// the step's number as a counter. Returns no runs if the search must end.
using RunStep = std::function<std::vector<Run>(const std::vector<Trial>&)>;

struct SearchEnded : std::exception {};

/// Keeps all that a search has measured.
class Trials {
 public:
  Trials(std::size_t setups, RunStep run_step) : runs_(setups), run_step_(std::move(run_step)) {}

  /// Runs one step. A row that has faulted the GPU in a set-up is not run there again. If `fresh`
  /// is given, it must have a run for each of the `setups`, and the samples are also added to it.
  /// Throws SearchEnded.
  void run(const std::vector<std::size_t>& setups, const std::set<std::string>& rows,
           std::vector<Run>* fresh = nullptr);

  /// Like run() for the two ends, but also leaves out a row that has hung there. One time-out shows
  /// that they differ, and each further one would cost the whole of --timeout.
  void run_ends(Ends ends, const std::set<std::string>& rows, std::vector<Run>& fresh);

  [[nodiscard]] const SeriesRuns& runs() const { return runs_; }

 private:
  void run_without(bool (*is_left_out)(const Series&), const std::vector<std::size_t>& setups,
                   const std::set<std::string>& rows, std::vector<Run>* fresh);

  SeriesRuns runs_;
  RunStep run_step_;
};

}  // namespace graphbench::sweep
