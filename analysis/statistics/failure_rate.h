#pragma once

#include "model/result.h"

namespace graphbench {

struct FailureRate {
  std::size_t failed = 0;
  /// The failed and the measured samples. Skipped ones do not count.
  std::size_t trials = 0;
  /// The exact (Clopper-Pearson) 95% interval of the chance that a trial fails.
  double low = 0;
  double high = 1;
  /// The failures by phase, and then by signal or CUDA error.
  std::map<std::pair<std::string, std::string>, std::size_t> by_phase_and_cause;
};

FailureRate failure_rate(const Series& series);

/// Such as "0 of 5 failed (0-53%)". The interval is rounded outwards.
std::string rate_text(const FailureRate& rate);

}  // namespace graphbench
