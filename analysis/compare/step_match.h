#pragma once

#include "model/result.h"

namespace graphbench {

/// Whether two runs of a program mean the same by a step, in one profiler state.
struct StepMatch {
  StepMatch(const Run& base, const Run& next, const std::string& state);

  /// The median number of steps in each side's runs. It is empty for a side with no steps.
  std::optional<double> base_steps;
  std::optional<double> new_steps;
  /// Whether --duration stopped a run on either side. If so, the number of steps says nothing.
  bool were_stopped = false;
  /// Both ran to their ends, in the same number of steps.
  bool are_as_many = false;
  /// Both have steps, and nothing shows that they are of the same loop.
  bool differ = false;

  /// Explains why steps cannot be compared. Call it only if they differ, or if a side has none.
  [[nodiscard]] std::string why_unlike() const;

 private:
  double base_kernels_ = 0;
  double new_kernels_ = 0;
};

}  // namespace graphbench
