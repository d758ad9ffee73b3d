#pragma once

#include <random>
#include <span>

#include "tests/harness/runs.h"

/// Experiments on recorded timings in which nothing changed. docs/statistics.md has the method.
namespace graphbench::test {

inline constexpr std::string_view kBimodalMetric = "chain1000_api";

/// A file of tests/data/noise.
class Noise {
 public:
  explicit Noise(const std::string& file);

  [[nodiscard]] std::size_t processes() const { return by_process_.size(); }
  [[nodiscard]] const std::vector<std::string>& metrics() const { return metrics_; }

  /// A row for each metric, with a sample from each of the processes. `{}` in the name becomes the
  /// metric's.
  [[nodiscard]] std::vector<Series> series(std::span<const std::size_t> processes,
                                           const std::string& name = "{}") const;
  /// The run of `count` consecutive processes.
  [[nodiscard]] Runs block(std::size_t first, std::size_t count, const Context& context = {}) const;

 private:
  std::vector<std::string> metrics_;
  std::vector<std::vector<double>> by_process_;
  std::vector<double> controls_;
};

/// How many rows a made-up suite has.
struct SuiteSize {
  std::size_t unprofiled = 12;
  std::size_t profiled = 0;
};

struct Trials {
  SuiteSize suite;
  std::size_t samples = 10;
  /// For one unprofiled row, chosen at random but never the bimodal one. 1 slows nothing.
  double slowdown = 1;
  /// Give unsettled rows extra rounds, as `ab` does with no limit on time.
  bool extra_rounds = false;
  int count = 1000;
};

/// The share of interleaved comparisons that catch the slowed row or, with none slowed, that fail.
double alarm_rate(const Noise& noise, const Trials& trials);

struct Tally {
  int comparisons = 0;
  int failed = 0;
  int not_judged = 0;

  /// Compares them in both directions.
  void add(const Runs& one, const Runs& other);
};

/// Every pair of adjacent blocks of processes, compared in both directions.
Tally compare_adjacent_blocks(const Noise& noise, std::size_t samples);

/// All of each file, and every pair of 10-process blocks, compared in both directions.
Tally compare_files(const Noise& first, const Noise& second, bool same_gpu);

}  // namespace graphbench::test
