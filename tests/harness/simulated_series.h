#pragma once

#include <random>

#include "analysis/sweep/bisection.h"
#include "tests/harness/repeats.h"

/// Sweeps and bisections whose processes are simulated. docs/sweeps.md has the method.
namespace graphbench::test {

/// A series of set-ups named "0", "1" and so on, in which each process gives a sample of each row.
class SimulatedSeries {
 public:
  using Draw = std::function<Sample(std::size_t setup, const std::string& row, int step)>;

  SimulatedSeries(std::size_t setups, std::vector<Series> rows, Draw draw)
      : processes(setups), rows_(std::move(rows)), draw_(std::move(draw)) {}

  sweep::Result bisect();

  /// By set-up.
  std::vector<int> processes;
  std::set<std::size_t> unloadable;

 private:
  std::vector<Series> rows_;
  Draw draw_;
};

Sample crashed_sample(int cuda_error = 0);

struct SearchTally {
  int searches = 0;
  int right = 0;
  int wrong = 0;
  int processes = 0;

  [[nodiscard]] double right_share() const { return static_cast<double>(right) / searches; }
  [[nodiscard]] double mean_processes() const { return static_cast<double>(processes) / searches; }
};

inline constexpr std::size_t kSimulatedVersions = 32;

/// Searches series in which a crash with this `chance` begins, or ends, at a random version.
void search_crashes(double chance, bool is_fix, int searches, std::mt19937& random,
                    SearchTally& tally);

/// Likewise for a slowdown by `factor`, which is written into samples of the real `runs`.
void search_slowdowns(const std::vector<Runs>& runs, const std::string& row, double factor,
                      int searches, std::mt19937& random, SearchTally& tally);

/// Deals the processes of the real `runs` out to as many set-ups as there are runs.
sweep::Result sweep_unchanged(const std::vector<Runs>& runs, std::mt19937& random);

}  // namespace graphbench::test
