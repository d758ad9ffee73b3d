#pragma once

#include <functional>

#include "analysis/trends/fleet.h"
#include "analysis/trends/history.h"
#include "tests/harness/noise.h"

/// Histories and fleets dealt from recorded timings. docs/statistics.md has the method.
namespace graphbench::test {

struct TrendTrials {
  std::size_t runs = 20;
  /// Copies of the file's 12 metrics.
  std::size_t copies = 1;
  /// The factor on one row, never the bimodal one, in each run. Empty slows nothing.
  std::function<double(std::size_t run)> slowdown;
  int count = 1000;
};

/// The share of the trials that fail.
double history_alarm_rate(const Noise& noise, const TrendTrials& trials);
/// A third of the nodes are dealt from `other_machine`.
double fleet_alarm_rate(const Noise& noise, const Noise& other_machine, const TrendTrials& trials);

/// Appends the file's processes in their order, as runs of `samples`.
void add_blocks(const Noise& noise, std::size_t samples, std::vector<RunDigest>& runs);

}  // namespace graphbench::test
