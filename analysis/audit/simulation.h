#pragma once

#include "analysis/audit/operation.h"

/// The host runs the operations in order. Each stream runs its work in order, and streams do not
/// slow each other.
namespace graphbench::audit {

/// Adjusts the operations so that the simulation repeats the real run. Each `took` comes in as the
/// whole call. This takes the waiting out of it, and corrects the times of the GPU's work.
void fit_to_waits(Operations& operations);

/// Returns the time until the host has made its calls and the last step's work has ended.
double simulated_duration(const Operations& operations);

struct TimeSpent {
  /// By HostActivity.
  std::array<double, kHostActivities.size()> host{};
  /// The time in which any stream works, up to `until`.
  double gpu = 0;
};

TimeSpent time_spent(const Operations& operations, double until);

}  // namespace graphbench::audit
