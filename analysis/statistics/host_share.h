#pragma once

#include "model/metric.h"

namespace graphbench {

/// The share of a row's time that follows the host's speed. If a control takes 1% longer, the row
/// takes `share` per cent longer.
struct HostShare {
  double share = 0;
  /// How much the share differs between machines, as a standard deviation.
  double error = 0;
};

/// What is usual for the row's case, before any run is looked at.
HostShare usual_host_share(const Metric& metric);

}  // namespace graphbench
