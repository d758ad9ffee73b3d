#pragma once

#include <random>

#include "bench/protocol/catalogue.h"
#include "bench/protocol/request.h"

namespace graphbench::runner {

/// The rows that one worker process is to measure.
struct Job {
  /// Which of the set-ups under comparison it belongs to.
  std::size_t side = 0;
  std::vector<protocol::Row> rows;
  bool is_in_soak = false;

  [[nodiscard]] protocol::Request request() const;
};

/// Shares rows out to as few processes as their states, groups and isolation allow.
std::vector<Job> make_jobs(const std::vector<protocol::Row>& rows, std::size_t side);

/// One seed gives one order with every standard library, which std::shuffle does not promise.
void shuffle_jobs(std::vector<Job>& jobs, std::mt19937_64& random);

}  // namespace graphbench::runner
