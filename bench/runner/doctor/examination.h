#pragma once

#include "analysis/doctor/evidence.h"

namespace graphbench::doctor {

/// Where an examination gets its observations: this machine, or a simulated one.
class Lab {
 public:
  virtual ~Lab() = default;

  /// Ends when no time is left, at the latest.
  virtual Start start(Experiment experiment, const std::vector<int>& gpus) = 0;
  /// Touches the GPUs.
  virtual Machine survey() = 0;
  [[nodiscard]] virtual Nanoseconds time_left() = 0;
};

/// Fills `evidence`, whose command and threshold are set, with the first start, the machine's facts
/// and, unless `once`, the experiments that the slow phases call for and that there is time for.
void examine(Lab& lab, Evidence& evidence, bool once);

}  // namespace graphbench::doctor
