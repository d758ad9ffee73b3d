#pragma once

#include <vector>

#include "support/clock.h"

namespace graphbench::trace {

/// Any number of durations, of which it keeps a uniform random sample.
class Durations {
 public:
  void add(Nanoseconds took);
  void add(const Durations& others);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// All results are in nanoseconds.
  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] double longest() const { return longest_; }
  /// The median of the kept sample. At least one duration must have been added.
  [[nodiscard]] double median() const;

 private:
  void keep(double took);

  std::uint64_t count_ = 0;
  double total_ = 0;
  double longest_ = 0;
  std::vector<float> kept_;
};

}  // namespace graphbench::trace
