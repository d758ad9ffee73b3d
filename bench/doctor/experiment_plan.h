#pragma once

#include "bench/doctor/evidence.h"

namespace graphbench::doctor {

/// Where the experiments are run: on this machine, or on a simulated one.
class ExperimentRunner {
 public:
  virtual ~ExperimentRunner() = default;

  /// Runs one start, and stops it if the budget runs out.
  virtual Start start(Experiment experiment, const std::vector<int>& gpus) = 0;
  /// Called before a user's program is run again. It will be run at most `most` more times, unless
  /// this is called again.
  virtual void announce_runs(int most, Nanoseconds each) = 0;
  /// Reads the machine's facts. This touches the GPUs, so it comes after the first start.
  virtual Machine survey() = 0;
  [[nodiscard]] virtual Nanoseconds time_left() = 0;
};

/// Fills `evidence`, whose command and threshold are set, with the first start, the machine's facts
/// and, unless `once`, the experiments that the slow phases call for and that there is time for.
void run_experiments(ExperimentRunner& runner, Evidence& evidence, bool once);

}  // namespace graphbench::doctor
