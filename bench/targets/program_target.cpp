#include "bench/targets/program_target.h"

#include <fmt/format.h>

#include "bench/control/control.h"
#include "bench/protocol/external_profiler.h"
#include "bench/protocol/recorded_graph.h"
#include "bench/targets/program_outcome.h"
#include "bench/targets/program_rows.h"
#include "bench/targets/program_stop.h"
#include "bench/tools/traced_run.h"
#include "model/program.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDriverName = "libcuda.so.1";
constexpr const char* kNvtxVariable = "NVTX_INJECTION64_PATH";

constexpr const char* kNoCallReason =
    "no CUDA call reached graphbench. The program either never used CUDA, or bypassed the tap: it "
    "may load libcuda.so.1 by an RPATH or a full path, reset LD_LIBRARY_PATH, or use a container";

fs::path tap_library() {
  return beside_this_program("libgraphbench-tap.so");
}

/// Links stay as they are: a virtual environment's python finds its packages by its own path.
std::string find_program(const std::string& name, const Environment& environment) {
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path && is_program(name)) return fs::absolute(name);
  if (const auto found = find_on_path(name, environment); found && !is_path) return *found;
  throw UsageError(fmt::format("cannot run '{}': {}", name,
                               is_path ? "it is not an executable file" : "it is not on the PATH"));
}

/// The program's own variables, with those of the set-up and the job.
Environment program_environment(const Setup& setup, const Job& job) {
  Setup for_job = setup;
  for (const auto& [name, value] : job.rows.front().environment) for_job.environment[name] = value;
  Environment environment = worker_environment(seeing_only(for_job, job.rows.front().gpus));
  environment.merge(own_environment());
  if (setup.is_device_given && job.rows.front().gpus.empty())
    environment["CUDA_VISIBLE_DEVICES"] = device_entry(setup);
  for (const std::string& name : job.unset_variables) environment.erase(name);
  return environment;
}

/// A tool's own processes call the driver too, and nsys removes NVTX's variable. So under a tool,
/// the tap is turned on by a shell that runs between the tool and the program.
void turn_tap_on(Command& command, const fs::path& folder, bool is_under_tool) {
  if (!is_under_tool) {
    command.environment[protocol::kTapFolderVariable] = folder;
    command.environment.try_emplace(kNvtxVariable, folder / kDriverName);
    return;
  }
  const std::string script =
      fmt::format(R"(echo $$ >"$0/{}" && export {}="$0" {}="$0/{}" && exec "$@")", kProgramPidFile,
                  protocol::kTapFolderVariable, kNvtxVariable, kDriverName);
  command.arguments.insert(command.arguments.begin(), {"/bin/sh", "-c", script, folder});
}

/// What a tool's output adds to the result. Returns its counters.
Counters review_trace(const TracedRun& traced, const protocol::Row& row, Counters expected,
                      Transcript transcript, JobResult& result) {
  transcript.events.emplace_back(protocol::SharedCounters{std::move(expected)});
  ToolResult review = traced.review(transcript);
  result.facts.merge(review.facts);
  if (review.failure) result.failure = review.failure;
  if (result.has_failed()) result.failure->output = transcript.output_tail + review.log;
  return review.counters[row.name];
}

/// Why a run that did not fail still says nothing, or why a failure is not the program's.
std::optional<Failure> find_unmeasured(const std::vector<Rank>& ranks, const JobResult& result) {
  constexpr int kNoDeviceError = 100;
  if (ranks.empty())
    return result.failure ? result.failure : Failure{Failure::Kind::unsupported, kNoCallReason};
  const bool has_gpu =
      std::ranges::any_of(ranks, [](const Rank& rank) { return rank.log->start_error == 0; });
  const int error = ranks.front().log->start_error;
  if (has_gpu || (result.failure && error != kNoDeviceError)) return std::nullopt;
  return Failure{error == kNoDeviceError ? Failure::Kind::no_gpu : Failure::Kind::error,
                 fmt::format("the program got CUDA error {}", error), error}
      .in_phase(startup_phase_at_end(*ranks.front().log));
}

/// Only a program that was stopped is known to have been in the phase last polled.
JobResult with_phase_of_start(JobResult result, const protocol::ProcessLog* log) {
  if (result.failure && !result.failure->was_stopped())
    result.failure->phase = log != nullptr ? startup_phase_at_end(*log) : kBeforeDriverPhase;
  return result;
}

Sample whole_run_sample(const JobResult& result, const std::vector<Rank>& ranks,
                        const Transcript& transcript) {
  if (!result.failure) return phase_sample(transcript.ended - transcript.began);
  Sample sample = failed_sample(*result.failure);
  if (sample.outcome == Outcome::failed) sample.message += last_graph_call_text(ranks);
  if (result.failed_by(Failure::Kind::timeout) && result.failure->phase != kExitPhase)
    sample.message +=
        "; if it needs longer, raise --timeout, and if it never ends, give --duration";
  return sample;
}

}  // namespace

ProgramTarget::ProgramTarget(Setup given, Executor execute, Program program)
    : Target(std::move(given), std::move(execute)), program_(std::move(program)) {
  program_.command.front() = find_program(program_.command.front(), worker_environment(setup()));
  if (!fs::exists(tap_library()))
    throw UsageError(tap_library().string() +
                     " does not exist. A build without CUDA cannot watch a command");
  const Transcript probe =
      executor()(probe_command(setup(), protocol::kDriverQuery), {kCatalogueTimeout}).front();
  driver_ = probe.facts()[kDriverLibraryKey];
  if (driver_.empty()) driver_absence_ = find_failure(probe).value_or(Failure()).detail;
  if (fs::path(driver_).filename() == tap_library().filename())
    throw UsageError("this graphbench is itself being measured, and cannot watch a command");
}

std::vector<protocol::Row> ProgramTarget::rows() const {
  const bool is_profiled =
      protocol::find_external_profiler(worker_environment(setup())).has_value();
  std::vector<protocol::Row> rows;
  const auto add = [&](const char* which, ProfilerState state, protocol::Isolation isolation) {
    const Series named = program_row(which, state);
    rows.push_back({.name = named.name,
                    .state = std::string(state),
                    .default_state = is_profiled || state == kNoProfiler || state == kCuptiKernel ||
                                     state == kCuptiStopped,
                    .suites = {"standard", "full"},
                    .isolation = isolation,
                    .metric = named.metric});
  };
  if (!is_profiled) add(kFirstRunCase, kNoProfiler, protocol::Isolation::first_run);
  for (const ProfilerState state : kProfilerStates) {
    // ncu replays every kernel many times, which no whole program can afford.
    if ((state == kExternalProfiler) == is_profiled && state != kNcu)
      add(kTotalPhase, state, protocol::Isolation::own_process);
  }
  return rows;
}

std::optional<Failure> ProgramTarget::find_obstacle(const std::string& state) const {
  if (driver_.empty() && !program_.times_only_start)
    return Failure{Failure::Kind::no_driver, driver_absence_};
  if (has_own_profiler_ && state != kNoProfiler)
    return Failure{Failure::Kind::unsupported, protocol::kOwnProfilerReason};
  const Tool* tool = tool_for_state(state);
  const std::string absence =
      tool != nullptr ? setup().tools.at(std::string(tool->name)).absence : "";
  if (absence.empty()) return std::nullopt;
  return Failure{Failure::Kind::unsupported, absence};
}

Command ProgramTarget::tapped_command(const Job& job, const TapLogs& logs) const {
  const protocol::Row& row = job.rows.front();
  const fs::path& folder = logs.folder();
  Command command{program_.command, program_environment(setup(), job), {folder}, false};
  if (job.jit_cache != nullptr) job.jit_cache->give_to(command);
  if (driver_.empty()) return command;

  if (folder.string().find_first_of(":;") != std::string::npos)
    throw UsageError("TMPDIR: the loader cannot search a folder with ':' or ';' in its path");
  for (const char* name : {kDriverName, "libcuda.so"})
    fs::create_symlink(tap_library(), folder / name);
  fs::create_symlink(driver_, folder / protocol::kRealDriverName);
  Environment& environment = command.environment;
  std::string& libraries = environment["LD_LIBRARY_PATH"];
  libraries = folder.string() + (libraries.empty() ? "" : ":") + libraries;

  environment[protocol::kTapStateVariable] = row.state;
  if (row.isolation == protocol::Isolation::first_run)
    environment[protocol::kTapMemoryVariable] = "1";
  if (program_.times_only_start) environment[protocol::kTapCodeVariable] = "1";
  if (program_.take_graphs) environment[protocol::kTapRecordVariable] = "1";
  if (!setup().cupti.empty()) {
    environment[protocol::kTapCuptiVariable] = setup().cupti;
  } else if (is_cupti_state(row.state)) {
    if (!default_cupti_) default_cupti_ = find_cupti(setup(), row.state, executor()).library;
    if (!default_cupti_->empty()) environment[protocol::kTapDefaultCuptiVariable] = *default_cupti_;
  }
  turn_tap_on(command, folder, is_tool_state(row.state));
  return command;
}

JobResult ProgramTarget::run(const Job& job, Supervision supervision) const {
  const protocol::Row& row = job.rows.front();
  if (const std::optional<Failure> obstacle = find_obstacle(row.state))
    return {.samples = {{row.name, failed_sample(*obstacle)}}, .failure = obstacle};

  TapLogs logs;
  Command command = tapped_command(job, logs);
  std::optional<TracedRun> traced;
  if (const Tool* tool = tool_for_state(row.state))
    traced.emplace(*tool, setup().tools.at(std::string(tool->name)).program, job.rows)
        .wrap(command);
  ProgramStop stop(logs, program_.duration);
  supervision.find_phase = [&](PhaseStatus& status) {
    const int command_pid = status.pid;
    logs.refresh();
    logs.find_phase(status);
    stop.poll(command_pid, status);
  };
  // A program's own work is no stall.
  supervision.on_stall = [&, show = supervision.on_stall](const PhaseStatus& status) {
    const std::string& phase = status.position.phase;
    if (show && (program_.times_only_start || (phase != kRestPhase && phase != kBeforeDriverPhase)))
      show(status);
  };

  Transcript transcript = executor()(command, supervision).front();
  if (stop.explains(transcript)) transcript.ending.reset();
  logs.finish();
  if (program_.take_graphs) program_.take_graphs(logs);
  const std::vector<Rank> ranks = logs.ranks();
  JobResult result{.failure = find_failure(transcript),
                   .failed_row = row.name,
                   .lasted = transcript.lasted(),
                   .survivor = transcript.survived ? transcript.pid : 0};
  const protocol::ProcessLog* busiest = logs.busiest(transcript.ended.wall);
  if (busiest != nullptr) add_phases(*busiest, transcript, result);
  if (program_.times_only_start) {
    for (const Rank& rank : ranks) result.processes.push_back(describe_process(rank, transcript));
    return with_phase_of_start(std::move(result), busiest);
  }

  Counters proof = proof_counters(ranks, row.state);
  if (traced && ranks.empty()) traced->check_room(transcript);
  if (traced && !ranks.empty()) proof.merge(review_trace(*traced, row, proof, transcript, result));
  if (traced && !setup().kept_traces.empty())
    result.notes = traced->keep_traces(setup().kept_traces);
  add_rows(row, ranks, transcript, result);
  if (result.samples.contains(row.name) && !result.failure) {
    Sample& whole = result.samples.at(row.name);
    whole.counters.merge(proof);
    if (stop.has_stopped()) whole.label = "stopped after --duration";
  }
  return result;
}

void ProgramTarget::add_rows(const protocol::Row& row, const std::vector<Rank>& ranks,
                             const Transcript& transcript, JobResult& result) const {
  if (result.failed_by(Failure::Kind::interrupted)) return;
  if (!result.failed_by(Failure::Kind::unsupported)) {
    const std::string log = result.failure ? result.failure->output : transcript.output_tail;
    result.failure = explain_failure(result.failure, ranks);
    if (const auto unmeasured = find_unmeasured(ranks, result)) {
      result.failure = unmeasured;
    } else if (const auto unproven = find_unproven_state(ranks, row.state, result.has_failed())) {
      result.failure = unproven->in_phase(kAttachPhase);
    }
    if (result.failure) result.failure->output = log;
  }
  Sample& whole = result.samples[row.name] = whole_run_sample(result, ranks, transcript);
  const bool has_own_profiler =
      std::ranges::any_of(ranks, [](const Rank& rank) { return rank.log->has_own_profiler; });
  has_own_profiler_ |= has_own_profiler && row.state == kNoProfiler;
  if (!result.failure) {
    whole.counters[kControlCounter] = time_control_us();
    if (has_own_profiler) whole.counters[kOwnProfilerCounter] = 1;
  }
  // What was measured before a crash is kept, but not what was measured in an unproven state.
  if (result.failed_by(Failure::Kind::unsupported) || result.failed_by(Failure::Kind::unproven) ||
      is_survival_state(row.state))
    return;
  const bool is_first_run = row.isolation == protocol::Isolation::first_run;
  for (Series& found :
       is_first_run ? memory_rows(ranks) : timed_rows(ranks, transcript, row.state)) {
    if (!program_.filter.matches(found.name)) continue;
    result.samples[found.name] = std::move(found.samples.front());
    found.samples.clear();
    result.unlisted_rows.push_back(std::move(found));
  }
  if (worker_environment(setup()).contains(kNvtxVariable))
    result.notes.push_back(
        fmt::format("{} names another tool, so NVTX ranges have no rows", kNvtxVariable));
  for (const Rank& rank : ranks) add_limit_notes(*rank.log, result);
}

}  // namespace graphbench::runner
