#include "bench/targets/target.h"

namespace graphbench::runner {

bool JobResult::has_failed() const {
  return failure && !failed_by(Failure::Kind::unsupported) &&
         !failed_by(Failure::Kind::interrupted);
}

bool JobResult::failed_in_startup() const {
  return has_failed() && failed_row.empty() && failure->phase != kExitPhase;
}

Nanoseconds JobResult::startup_time() const {
  if (phase_times.contains(kTotalPhase)) return phase_times.at(kTotalPhase).wall;
  return failed_in_startup() ? lasted : 0;
}

Command Target::command_for(const Job& job, const protocol::Request& request) const {
  const protocol::Row& needs = job.rows.front();
  Setup setup = setup_;
  for (const auto& [name, value] : needs.environment) setup.environment[name] = value;
  Command command = worker_command(seeing_only(std::move(setup), needs.gpus), request);
  for (const std::string& name : job.unset_variables) command.environment.erase(name);
  if (job.jit_cache != nullptr) job.jit_cache->give_to(command);
  return command;
}

Sample failed_sample(const Failure& failure) {
  if (failure.kind == Failure::Kind::unsupported)
    return {.outcome = Outcome::skipped, .message = failure.detail};
  return {.outcome = Outcome::failed, .message = failure.message(), .failure = failure};
}

std::vector<Job> make_jobs(const std::vector<protocol::Row>& rows) {
  std::vector<Job> jobs;
  for (const protocol::Row& row : rows) {
    const auto shared = std::ranges::find_if(jobs, [&](const Job& job) {
      const protocol::Row& first = job.rows.front();
      return row.isolation != protocol::Isolation::own_process &&
             first.isolation == row.isolation && first.state == row.state &&
             first.group == row.group;
    });
    (shared != jobs.end() ? *shared : jobs.emplace_back()).rows.push_back(row);
  }
  return jobs;
}

}  // namespace graphbench::runner
