#include "bench/runner/plan.h"

#include <algorithm>

namespace graphbench::runner {

using protocol::Isolation;
using protocol::Row;

protocol::Request Job::request() const {
  const Row& needs = rows.front();
  protocol::Request request{.state = needs.state,
                            .gpus = needs.gpus.size(),
                            .shares_gpu = needs.copies > 1,
                            .soak = is_in_soak};
  for (const Row& row : rows) {
    request.rows.push_back(row.name);
    if (!row.phase.empty()) request.phases.push_back(row.phase);
  }
  return request;
}

std::vector<Job> make_jobs(const std::vector<Row>& rows, std::size_t side) {
  std::vector<Job> jobs;
  for (const Row& row : rows) {
    const auto shared = std::ranges::find_if(jobs, [&](const Job& job) {
      const Row& first = job.rows.front();
      return row.isolation != Isolation::own_process && first.isolation == row.isolation &&
             first.state == row.state && first.group == row.group;
    });
    if (shared != jobs.end()) {
      shared->rows.push_back(row);
    } else {
      jobs.push_back({side, {row}});
    }
  }
  return jobs;
}

void shuffle_jobs(std::vector<Job>& jobs, std::mt19937_64& random) {
  for (std::size_t left = jobs.size(); left > 1; --left) {
    std::swap(jobs[left - 1], jobs[random() % left]);
  }
}

}  // namespace graphbench::runner
