#pragma once

#include <functional>

#include "tests/harness/runs.h"

/// Experiments on real runs in which nothing changed. docs/statistics.md has the method.
namespace graphbench::test {

inline constexpr const char* kReleaseOneRepeats =
    GRAPHBENCH_SOURCE "/results/h100/580.178.04/repeated-release1.tar.xz";

/// The results files in an archive, in the order of their names.
std::vector<Runs> read_archive(const std::string& path);

/// Deals each row's samples out again in the order of their controls, so that the first run has the
/// fastest host and the last the slowest. The runs must have the same rows.
std::vector<Runs> sorted_by_host_speed(std::vector<Runs> runs);

struct Tally {
  int comparisons = 0;
  int failed = 0;
  int not_judged = 0;

  void add(Gate gate);
  [[nodiscard]] double failed_share() const { return static_cast<double>(failed) / comparisons; }
  [[nodiscard]] double not_judged_share() const {
    return static_cast<double>(not_judged) / comparisons;
  }
};

/// Into how many parts a study divides the rows.
inline constexpr std::size_t kPlantedParts = 5;

/// A slowdown that is written into the new run's times. Its controls stay as they were.
struct Planted {
  std::function<bool(const Metric&)> applies;
  double factor = 1;
  /// In place of the rows' own, as a policy would set it.
  std::optional<double> threshold;

  /// It is written only into rows whose place in the run leaves `part` when divided by `parts`.
  std::size_t part = 0;
  std::size_t parts = 1;

  /// Returns the names of those rows.
  std::set<std::string> apply(Runs& run) const;
};

bool is_device_paced(const Metric& metric);
bool is_host_bound(const Metric& metric);
/// Host-bound, and not of start-up.
bool is_steady_on_host(const Metric& metric);
/// A capture, an instantiation or a launch call.
bool is_driver_call(const Metric& metric);

struct Outcomes {
  /// Of the whole comparisons, and of the planted rows: together and by name.
  Tally whole;
  Tally rows;
  std::map<std::string, Tally> by_row;

  /// With no `slowed` rows, it counts all.
  void add(const Comparison& comparison, const std::set<std::string>& slowed);
};

/// Compares each run with every baseline that does not hold it. A baseline is `baseline_runs`
/// consecutive runs. Other rows show whether the controls can be believed, so a slowdown should be
/// planted in several `parts`. Each has its own comparisons.
Outcomes compare_repeats(const std::vector<Runs>& runs, Planted planted = {},
                         std::size_t baseline_runs = 1);

/// For every ordered pair: each row, slowed by what the unchanged comparison said it would catch.
Tally try_detectable_slowdowns(const std::vector<Runs>& runs);

/// Judges every stretch of `length` consecutive runs as a history, forwards and backwards. A
/// slowdown is planted in the latest run.
Outcomes judge_repeats_as_histories(const std::vector<Runs>& runs, std::size_t length,
                                    Planted planted = {});

}  // namespace graphbench::test
