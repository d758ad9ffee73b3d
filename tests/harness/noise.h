#pragma once

#include "analysis/trends/digest.h"
#include "tests/harness/repeats.h"

/// Recorded timings of a bare CUDA program in which nothing changed.
namespace graphbench::test {

/// A file of tests/data/noise.
class Noise {
 public:
  explicit Noise(const std::string& file);

  [[nodiscard]] std::size_t processes() const { return by_process_.size(); }

  /// The run of `count` consecutive processes.
  [[nodiscard]] Runs block(std::size_t first, std::size_t count, const Context& context = {}) const;

 private:
  std::vector<std::string> metrics_;
  std::vector<std::vector<double>> by_process_;
  std::vector<double> controls_;
};

/// Every pair of adjacent blocks of processes, compared in both directions.
Tally compare_adjacent_blocks(const Noise& noise, std::size_t samples);

/// All of each file, and every pair of 10-process blocks, compared in both directions.
Tally compare_files(const Noise& first, const Noise& second, bool same_gpu);

/// Appends the file's processes in their order, as runs of `samples`.
void add_blocks(const Noise& noise, std::size_t samples, std::vector<RunDigest>& runs);

}  // namespace graphbench::test
