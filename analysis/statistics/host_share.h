#pragma once

#include "model/metric.h"

namespace graphbench {

/// A row's time is a fixed part and a part that follows the host's speed. This is the second, as a
/// share: a control that takes 1% longer makes the row take `share` per cent longer.
struct HostShare {
  double share = 0;
  /// How far that differs between machines, as a standard deviation.
  double error = 0;
};

/// What is usual for the row's case, before any run is looked at.
HostShare usual_host_share(const Metric& metric);

}  // namespace graphbench
