#include "bench/targets/program_target.h"

#include <fmt/format.h>

#include "bench/protocol/tap.h"
#include "bench/targets/tap_logs.h"
#include "support/errors.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

fs::path tap_library() {
  return beside_this_program("libgraphbench-inject.so");
}

/// Links stay as they are: a virtual environment's python finds its packages by its own path.
std::string find_program(const std::string& name, const Environment& environment) {
  const bool is_path = name.find('/') != std::string::npos;
  for (const fs::path& folder : is_path ? std::vector<fs::path>(1) : search_path(environment)) {
    if (is_program(folder / name)) return folder / name;
  }
  throw UsageError(fmt::format("cannot run '{}': {}", name,
                               is_path ? "it is not an executable file" : "it is not on the PATH"));
}

}  // namespace

ProgramTarget::ProgramTarget(Setup setup, Executor execute, std::vector<std::string> command)
    : Target(std::move(setup), std::move(execute)), command_(std::move(command)) {
  command_.front() = find_program(command_.front(), worker_environment(this->setup()));
  if (!fs::exists(tap_library()))
    throw UsageError(tap_library().string() +
                     " does not exist. A build without CUDA cannot watch a command");
  cupti_ = find_cupti(this->setup(), std::string(kCuptiCallbacks), executor()).library;
}

std::vector<protocol::Row> ProgramTarget::rows() const {
  const Metric metric = Metric{.case_name = "Program/Total"}.in_state(kNoProfiler);
  return {{.name = "Program/Total/profiler:none",
           .state = metric.profiler,
           .isolation = protocol::Isolation::own_process,
           .metric = metric}};
}

JobResult ProgramTarget::run(const Job& job, Supervision supervision) const {
  TapLogs logs;
  Command command = command_for(job, {});
  command.arguments = command_;
  command.sends_events = false;
  command.environment["CUDA_INJECTION64_PATH"] = tap_library();
  command.environment[protocol::kTapCuptiVariable] = cupti_;
  command.environment[protocol::kTapFolderVariable] = logs.folder();
  command.scratch.push_back(logs.folder());
  supervision.find_phase = [&](PhaseStatus& status) { logs.find_phase(status); };

  const Transcript transcript = executor()(command, supervision).front();
  JobResult result{.failure = find_failure(transcript),
                   .lasted = transcript.lasted(),
                   .survivor = transcript.survived ? transcript.pid : 0};
  logs.add_phases(transcript, result);
  if (!result.failed_by(Failure::Kind::interrupted)) {
    result.samples[job.rows.front().name] = result.failure
                                                ? failed_sample(*result.failure)
                                                : phase_sample(transcript.ended - transcript.began);
  }
  return result;
}

}  // namespace graphbench::runner
