#include "bench/targets/program_target.h"

#include <fmt/format.h>

#include "analysis/trace/outcome.h"
#include "bench/protocol/external_profiler.h"
#include "bench/protocol/recorded_graph.h"
#include "bench/protocol/tap.h"
#include "bench/targets/host_sampler.h"
#include "bench/targets/program_client.h"
#include "bench/targets/tap_loading.h"
#include "bench/tools/traced_run.h"
#include "model/program.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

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

/// Adds the facts and the failure that a tool's output shows to `result`. Returns the tool's
/// counters.
Counters review_trace(const TracedRun& traced, const protocol::Row& row, Counters expected,
                      Transcript transcript, JobResult& result) {
  transcript.events.emplace_back(protocol::SharedCounters{std::move(expected)});
  ToolResult review = traced.review(transcript);
  result.facts.merge(review.facts);
  if (review.failure) result.failure = review.failure;
  if (result.has_failed()) result.failure->output = transcript.output_tail + review.log;
  return review.counters[row.name];
}

}  // namespace

ProgramTarget::ProgramTarget(Setup given, Executor execute, Program program)
    : Target(std::move(given), std::move(execute)), program_(std::move(program)) {
  Command command{program_.command, worker_environment(setup())};
  if (!program_.client.empty()) {
    client_ = {program_.client, command.environment, {}, false};
    client_->arguments.front() = find_program(program_.client.front(), command.environment);
  }
  if (program_.relocate) program_.relocate(command);
  program_.command.front() = find_program(command.arguments.front(), command.environment);
  if (!fs::exists(tap_library()))
    throw UsageError(tap_library().string() +
                     " does not exist. A build without CUDA cannot watch a command");
  const Transcript probe =
      executor()(probe_command(setup(), protocol::kDriverQuery), {kCatalogueTimeout}).front();
  driver_ = probe.facts()[kDriverLibraryKey];
  if (driver_.empty()) driver_absence_ = find_failure(probe).value_or(Failure()).detail;
  if (fs::path(driver_).filename() == tap_library().filename())
    throw UsageError("this graphbench is itself being measured, and cannot watch a command");
  // `doctor` and `record` time even their first run, so they cannot try a redirector that slows
  // calls.
  if ((program_.times_only_start || program_.take_graphs) && redirector_slows_calls())
    redirection_ = Redirection::needless;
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
  if (!own_profiler_.empty() && state != kNoProfiler)
    return Failure{Failure::Kind::unsupported, own_profiler_};
  const Tool* tool = tool_for_state(state);
  const std::string absence =
      tool != nullptr ? setup().tools.at(std::string(tool->name)).absence : "";
  if (absence.empty()) return std::nullopt;
  return Failure{Failure::Kind::unsupported, absence};
}

// Whether this row's run gives the audit its calls. A first run does not, because reading memory
// slows its steps.
bool ProgramTarget::gives_calls(const protocol::Row& row) const {
  return program_.evidence && row.isolation != protocol::Isolation::first_run &&
         (row.state == kNoProfiler || row.state == kExternalProfiler);
}

bool ProgramTarget::gives_work_times(const protocol::Row& row) const {
  return program_.evidence && !program_.evidence->has_work_times() &&
         row.state == program_.state_for_work_times;
}

// Memory is read only in runs whose times are not kept: the first run or, as an audit has none, the
// audit's second run.
bool ProgramTarget::reads_memory(const protocol::Row& row) const {
  return row.isolation == protocol::Isolation::first_run ||
         (gives_work_times(row) && row.state == kCuptiGraph);
}

Command ProgramTarget::tapped_command(const Job& job, const fs::path& folder) const {
  const protocol::Row& row = job.rows.front();
  Command command{program_.command, program_environment(setup(), job), {folder}, false};
  command.has_terminal = program_.ready.has_value();
  if (program_.relocate) program_.relocate(command);
  if (job.jit_cache != nullptr) job.jit_cache->give_to(command);
  if (driver_.empty()) return command;

  load_tap(command, folder, driver_, is_tool_state(row.state));
  if (redirection_ != Redirection::needless) load_redirector(command, folder);
  Environment& environment = command.environment;
  if (!setup().driver.empty()) environment[protocol::kTapDriverVariable] = "1";
  if (!program_.step_range.empty()) environment[protocol::kTapStepVariable] = program_.step_range;
  environment[protocol::kTapStateVariable] = row.state;
  if (reads_memory(row)) environment[protocol::kTapMemoryVariable] = "1";
  if (program_.times_only_start) environment[protocol::kTapCodeVariable] = "1";
  if (program_.take_graphs) environment[protocol::kTapRecordVariable] = "1";
  if (gives_work_times(row)) environment[protocol::kTapWorkVariable] = "1";
  if (!setup().cupti.empty()) {
    environment[protocol::kTapCuptiVariable] = setup().cupti;
  } else if (is_cupti_state(row.state)) {
    if (!default_cupti_) default_cupti_ = find_cupti(setup(), row.state, executor()).library;
    if (!default_cupti_->empty()) environment[protocol::kTapDefaultCuptiVariable] = *default_cupti_;
  }
  return command;
}

EndedProgram ProgramTarget::follow(const Command& command, ProgramTraces& traces, bool samples_host,
                                   Supervision supervision) const {
  ProgramStop stop(traces, program_.duration);
  BypassWatch bypasses;
  // Looking for a bypass disturbs the program a little, so it stops after one good run. It is off
  // under a tool, whose own processes load the driver without the tap.
  const bool looks_for_bypass =
      !has_been_seen_ && command.environment.contains(protocol::kTapFolderVariable);
  supervision.find_phase = [&](PhaseStatus& status) {
    const int command_pid = status.pid;
    traces.refresh();
    traces.find_phase(status);
    if (looks_for_bypass) bypasses.poll(command_pid);
    stop.poll(command_pid, status);
  };
  // Time in the program's own work is not reported as a stall, except by `doctor`.
  supervision.on_stall = [&, show = supervision.on_stall](const PhaseStatus& status) {
    const std::string& phase = status.position.phase;
    if (show && (program_.times_only_start || (phase != kRestPhase && phase != kBeforeDriverPhase)))
      show(status);
  };

  ProgramClient client(program_.ready, client_, traces, stop);
  client.attach(supervision);
  HostSampler sampler;
  if (samples_host) {
    supervision.look = [&](int pid) {
      const Nanoseconds next = sampler.look(pid);
      if (client.ready_at() != 0 && program_.times_only_start) stop.stop_at(client.ready_at());
      return client.ready_at() != 0 ? INT64_MAX : next;
    };
  }

  EndedProgram ended{executor()(command, supervision).front(),
                     traces.finish(),
                     {},
                     stop.has_stopped(),
                     program_.duration > 0,
                     bypasses.found(),
                     client.ready_at(),
                     client.client_time()};
  ended.host = sampler.finish();
  ended.ended_before_stop = stop.ended_before_stop();
  if (stop.explains(ended.transcript)) ended.transcript.ending.reset();
  ended.failure_as_server = client.find_failure(ended.transcript);
  if (!program_.take_graphs) trace::number_graphs(ended.processes, *program_.graphs);
  ended.ranks = trace::find_ranks(ended.processes);
  has_been_seen_ |= !ended.ranks.empty() && !ended.transcript.ending && ended.bypasser.empty();
  if (redirection_ == Redirection::untried && was_redirected(traces.folder()))
    redirection_ = Redirection::needed;
  if (redirection_ == Redirection::untried && has_been_seen_) redirection_ = Redirection::needless;
  return ended;
}

JobResult ProgramTarget::run(const Job& job, Supervision supervision) const {
  const protocol::Row& row = job.rows.front();
  if (const std::optional<Failure> obstacle = find_obstacle(row.state))
    return {.samples = {{row.name, failed_sample(*obstacle)}}, .failure = obstacle};
  if (!program_.is_cold) return run_with(nullptr, job, supervision);
  const ColdCaches caches;
  JobResult result = run_with(&caches, job, supervision);
  if (gives_calls(row) && !result.failure && !std::exchange(has_tried_warm_start_, true))
    add_warm_start(caches, job, supervision);
  return result;
}

void ProgramTarget::add_warm_start(const ColdCaches& caches, const Job& job,
                                   const Supervision& supervision) const {
  std::map<std::string, double> cache_bytes = caches.bytes();
  ProgramTraces traces({.step_range = program_.step_range, .keeps_calls = true}, {});
  Command command = tapped_command(job, traces.folder());
  caches.give_to(command);
  EndedProgram ended = follow(command, traces, /*samples_host=*/true, supervision);
  if (const std::optional<Failure> failure =
          ended.result_of_start(job.rows.front(), /*is_for_doctor=*/false).failure) {
    program_.evidence->notes.insert("with the caches that a cold run had filled, the program " +
                                    failure->message());
  } else {
    program_.evidence->warm_start = {trace::account_for_start(ended.take_run(failure)),
                                     std::move(cache_bytes)};
  }
}

JobResult ProgramTarget::run_with(const ColdCaches* caches, const Job& job,
                                  const Supervision& supervision) const {
  const protocol::Row& row = job.rows.front();
  const std::string& kept = setup().kept_traces;
  const bool is_recorded = program_.take_graphs != nullptr;
  ProgramTraces traces({program_.step_range, is_recorded, !is_recorded},
                       kept.empty() ? fs::path() : new_trace_folder(kept, "calls-" + row.state));
  Command command = tapped_command(job, traces.folder());
  if (caches != nullptr) caches->give_to(command);
  std::optional<TracedRun> traced;
  if (const Tool* tool = tool_for_state(row.state))
    traced.emplace(*tool, setup().tools.at(std::string(tool->name)).program, job.rows)
        .wrap(command);
  EndedProgram ended =
      follow(command, traces, gives_calls(row) || gives_work_times(row), supervision);
  const Transcript& transcript = ended.transcript;
  if (redirection_ == Redirection::untried && was_broken_by_redirector(transcript.output_tail)) {
    redirection_ = Redirection::needless;
    return run(job, supervision);
  }

  if (program_.take_graphs) program_.take_graphs(traces.folder(), ended.ranks);
  JobResult result = ended.result_of_start(row, program_.times_only_start);
  if (program_.times_only_start) {
    add_evidence(row, std::move(ended), result);
    return result;
  }

  Counters proof = trace::proof_counters(ended.ranks, row.state);
  if (traced && ended.ranks.empty()) traced->check_room(transcript);
  if (traced && !ended.ranks.empty())
    proof.merge(review_trace(*traced, row, proof, transcript, result));
  if (traced && !kept.empty()) result.notes = traced->keep_traces(kept);
  if (result.failed_by(Failure::Kind::interrupted)) return result;
  note_own_profiler(row, ended, result);
  ended.judge_outcome(row, result);
  ended.add_total(row, proof, result);
  add_rows(row, ended, result);
  if (caches != nullptr && program_.evidence)
    program_.evidence->notes.merge(caches->notes_on(ended.processes));
  add_evidence(row, std::move(ended), result);
  return result;
}

void ProgramTarget::add_evidence(const protocol::Row& row, EndedProgram ended,
                                 const JobResult& result) const {
  if (!program_.evidence || !result.lacking.empty()) return;
  audit::Evidence& evidence = *program_.evidence;
  if (reads_memory(row) && !result.failure) evidence.add_graph_memory(ended.ranks);
  if (gives_work_times(row) && !result.failure) {
    evidence.add_work_times(ended.ranks);
    if (!program_.is_cold)
      evidence.second_start = trace::account_for_start(ended.take_run(result.failure));
  } else if (gives_calls(row) && (!result.failure || !evidence.has_run())) {
    // A failed run is kept if there is no other, because it may show the cause, such as a leak.
    evidence.add_run(ended.take_run(result.failure));
  }
}

void ProgramTarget::note_own_profiler(const protocol::Row& row, const EndedProgram& ended,
                                      const JobResult& result) const {
  if (result.facts.contains(kInjectedTracerKey)) {
    own_profiler_ =
        fmt::format("the program injects the tracer {}, which leaves no room for another",
                    result.facts.at(kInjectedTracerKey));
  } else if (row.state == kNoProfiler && ended.has_own_profiler()) {
    own_profiler_ = protocol::kOwnProfilerReason;
  }
}

std::vector<Series> ProgramTarget::find_rows(const protocol::Row& row, const EndedProgram& ended,
                                             trace::Ending ending) const {
  if (row.isolation == protocol::Isolation::first_run) {
    first_counts_ = trace::count_rows(ended.ranks, ending, row.state);
    return trace::memory_rows(ended.ranks);
  }
  std::vector<Series> rows = trace::timed_rows(ended.ranks, ended.span(), ending, row.state);
  if (ending == trace::Ending::failed) return rows;
  if (ended.client_time > 0)
    rows.emplace_back(program_row(kClientCase, row.state)).samples = {
        {.real_ns = static_cast<double>(ended.client_time), .iterations = 1}};
  if (row.state == kNoProfiler || row.state == kExternalProfiler)
    std::ranges::move(trace::count_rows(ended.ranks, ending, row.state, first_counts_),
                      std::back_inserter(rows));
  return rows;
}

void ProgramTarget::add_rows(const protocol::Row& row, const EndedProgram& ended,
                             JobResult& result) const {
  const bool is_first_run = row.isolation == protocol::Isolation::first_run;
  // What was measured before a crash is kept, but not what was measured in an unproven state.
  if (result.failed_by(Failure::Kind::unsupported) || result.failed_by(Failure::Kind::unproven) ||
      is_survival_state(row.state) || !result.lacking.empty() || (is_first_run && result.failure))
    return;
  for (Series& found : find_rows(row, ended, ended.ending(result))) {
    if (!program_.filter.matches(found.name)) continue;
    result.samples[found.name] = std::move(found.samples.front());
    found.samples.clear();
    result.unlisted_rows.push_back(std::move(found));
  }
  if (worker_environment(setup()).contains(kNvtxVariable))
    result.notes.push_back(
        fmt::format("{} names another tool, so NVTX ranges have no rows", kNvtxVariable));
  if (redirection_ == Redirection::needed && redirector_slows_calls())
    result.notes.emplace_back(
        "the program chooses its own driver, and with this glibc, tracing it slows its calls into "
        "libraries");
  if (!result.failure)
    std::ranges::move(trace::notes_on_rows(ended.ranks, program_.step_range),
                      std::back_inserter(result.notes));
}

}  // namespace graphbench::runner
