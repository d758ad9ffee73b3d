#pragma once

#include "bench/doctor/evidence.h"

namespace graphbench::doctor {

/// Where the experiments are run: on this machine, or on a simulated one.
class ExperimentRunner {
 public:
  virtual ~ExperimentRunner() = default;

  /// Ends when no time is left, at the latest.
  virtual Start start(Experiment experiment, const std::vector<int>& gpus) = 0;
  /// Comes before a user's program is run again. It will be run at most this many more times,
  /// unless that is announced anew.
  virtual void announce_runs(int most, Nanoseconds each) = 0;
  /// Touches the GPUs.
  virtual Machine survey() = 0;
  [[nodiscard]] virtual Nanoseconds time_left() = 0;
};

/// Fills `evidence`, whose command and threshold are set, with the first start, the machine's facts
/// and, unless `once`, the experiments that the slow phases call for and that there is time for.
void run_experiments(ExperimentRunner& runner, Evidence& evidence, bool once);

}  // namespace graphbench::doctor
