#include "bench/doctor/local_experiments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/doctor/host_state.h"
#include "bench/doctor/start_times.h"
#include "bench/doctor/thread_sampler.h"
#include "bench/protocol/external_profiler.h"
#include "bench/targets/program_target.h"
#include "bench/targets/source_lines.h"
#include "model/privacy.h"
#include "support/display.h"
#include "support/errors.h"

namespace graphbench::doctor {
namespace {

using runner::Transcript;

std::optional<std::int64_t> growth(std::optional<std::int64_t> before,
                                   std::optional<std::int64_t> after) {
  return before && after ? std::optional(*after - *before) : std::nullopt;
}

bool is_in_driver(std::string_view phase) {
  return phase == kCuInitPhase || phase == kContextPhase || phase == kModulePhase;
}

}  // namespace

LocalExperiments::LocalExperiments(DoctorOptions options, runner::Interrupts& interrupts,
                                   runner::Progress& progress)
    : options_(std::move(options)),
      interrupts_(interrupts),
      progress_(progress),
      deadline_(monotonic_now() + options_.budget),
      worker_(options_.setup, runner::make_executor(interrupts)) {
  const Environment environment = runner::worker_environment(options_.setup);
  if (const auto profiler = protocol::find_external_profiler(environment)) {
    throw UsageError(fmt::format(
        "doctor would time the profiler that it runs under ({}); run it without", *profiler));
  }
  if (!options_.command.empty()) {
    program_ = std::make_unique<runner::ProgramTarget>(options_.setup, worker_.executor(),
                                                       runner::Program{.command = options_.command,
                                                                       .ready = options_.ready,
                                                                       .times_only_start = true,
                                                                       .evidence = last_run_});
  }
  Run described = runner::describe_setup(options_.setup);
  mask_credentials(described);
  machine_.facts = described.context;
  for (const char* key : {kSchemaKey, kSetupKey, kBuildTypeKey}) machine_.facts.erase(key);
  describe_host_state(environment, machine_);
  // Xids that are in the log now are old, and any later ones came with a start. The log's clock
  // drifts, so its times cannot tell the two apart.
  for (const Xid& xid : kernel_log_.take_xids()) {
    machine_.old_xids.push_back({xid, std::max<Nanoseconds>(monotonic_now() - xid.logged_at, 0)});
  }
  if (!kernel_log_.problem().empty())
    machine_.unread[kKernelLogKey] = "/dev/kmsg: " + kernel_log_.problem();
}

Nanoseconds LocalExperiments::time_left() {
  if (const int signal = interrupts_.received())
    cut_short_ = "it was interrupted by " + signal_name(signal);
  return cut_short_.empty() ? std::max<Nanoseconds>(deadline_ - monotonic_now(), 0) : 0;
}

void LocalExperiments::announce_runs(int most, Nanoseconds each) {
  progress_.say(fmt::format(
      "the program took {}, and will be run up to {} within the {} s left of --budget (--once runs "
      "it no more)",
      duration_text(static_cast<double>(each)), counted(most, "more time"), time_left() / kSecond));
}

Machine LocalExperiments::survey() {
  const Nanoseconds timeout = std::clamp(time_left(), 2 * kSecond, 30 * kSecond);
  const Transcript transcript =
      runner::supervise(runner::probe_command(options_.setup, "all"),
                        {std::min(timeout, options_.phase_timeout)}, interrupts_)
          .front();
  if (transcript.survived) note_survivor(transcript.pid);
  for (const protocol::Event& event : transcript.events) {
    const auto* answers = std::get_if<protocol::ProbeAnswers>(&event);
    if (answers == nullptr) continue;
    (answers->is_of_gpu ? machine_.gpus.emplace_back() : machine_.facts)
        .merge(Context(answers->facts));
    machine_.unread.merge(Context(answers->unread));
  }
  if (const std::optional<Failure> failure = find_failure(transcript)) {
    machine_.unread["nvml"] = "the probe " + failure->message();
  } else {
    machine_.nvml_took = transcript.lasted();
  }
  return machine_;
}

runner::Job LocalExperiments::job_for(Experiment experiment, const std::vector<int>& gpus) {
  constexpr const char* kConnections = "CUDA_DEVICE_MAX_CONNECTIONS";
  runner::Job job{{{.name = kTotalPhase,
                    .state = std::string(kNoProfiler),
                    .phase = kTotalPhase,
                    .gpus = gpus,
                    .copies = experiment == Experiment::concurrent ? kConcurrentStarts : 1}}};
  Environment& environment = job.rows.front().environment;
  if (experiment == Experiment::lazy) environment["CUDA_MODULE_LOADING"] = "LAZY";
  if (experiment == Experiment::eager) environment["CUDA_MODULE_LOADING"] = "EAGER";
  // With the cache on, what was compiled earlier would still be used.
  if (experiment == Experiment::jit_off)
    environment = {{"CUDA_DISABLE_PTX_JIT", "1"}, {"CUDA_CACHE_DISABLE", "1"}};
  if (experiment == Experiment::connections) {
    environment[kConnections] = "1";
    if (machine_.facts.contains(kConnectionsKey)) job.unset_variables = {kConnections};
  }
  if (experiment == Experiment::jit_cold) job.jit_cache = &private_cache_.emplace();
  if (experiment == Experiment::jit_warm) job.jit_cache = &private_cache_.value();
  return job;
}

Start LocalExperiments::start(Experiment experiment, const std::vector<int>& gpus) {
  progress_.say(fmt::format("start '{}'{}{}, with {} s of the budget left",
                            experiment_name(experiment), gpus.empty() ? "" : " on ",
                            fmt::join(gpus, ","), time_left() / kSecond));
  if (experiment != Experiment::held) {
    release_holder();
  } else if (!holder_) {
    const Nanoseconds timeout = std::min(time_left(), 2 * options_.phase_timeout);
    if (const auto problem =
            holder_.emplace(options_.setup, interrupts_).wait_until_ready(timeout)) {
      release_holder();
      return {.experiment = experiment, .failure = Failure{Failure::Kind::unsupported, *problem}};
    }
  }
  const runner::Job job = job_for(experiment, gpus);
  runner::Command started{.environment = runner::worker_environment(options_.setup)};
  if (job.jit_cache != nullptr) job.jit_cache->give_to(started);
  const std::vector<std::string> suspended = suspended_gpus();
  const HostCounters before = HostCounters::read(started.environment);
  Start start = observe(experiment, job);
  const HostCounters after = HostCounters::read(started.environment);

  start.experiment = experiment;
  start.gpus = gpus;
  start.suspended_gpus = suspended;
  start.cache_growth_bytes = growth(before.cache_bytes, after.cache_bytes);
  start.compaction_stalls = growth(before.compaction_stalls, after.compaction_stalls);
  start.memory_wait = growth(before.memory_wait, after.memory_wait);
  start.xids = kernel_log_.take_xids();
  if (holder_) start.context_blocked = holder_->take_blocked_time();
  if (holder_ && holder_->has_ended()) {
    start.failure = {Failure::Kind::unsupported, "the process that held the GPU ended early"};
  }
  return start;
}

Start LocalExperiments::observe(Experiment experiment, const runner::Job& job) {
  // NVML would keep the GPUs initialised, so it is asked only once a later start has stalled.
  const bool may_query = experiment == Experiment::again && machine_.nvml_took;
  std::optional<runner::Background> query;
  ThreadSampler sampler;
  const auto on_poll = [&](const runner::PhaseStatus& status) {
    sampler.sample(status);
    if (holder_) holder_->keep_up();
    if (may_query && !query && is_in_driver(status.position.phase) &&
        status.elapsed >= options_.slow / 2)
      query.emplace(runner::probe_command(options_.setup, "all"), interrupts_);
    return monotonic_now() < deadline_;
  };
  const bool is_program =
      program_ && experiment != Experiment::control && experiment != Experiment::concurrent;
  const runner::Target& target = is_program ? *program_ : worker_;
  runner::JobResult result =
      target.run(job, {.phase_timeout = options_.phase_timeout,
                       .on_stall = [&](const auto& status) { progress_.show_stall(status); },
                       .on_poll = on_poll});
  progress_.clear();
  if (result.survivor != 0) note_survivor(result.survivor);
  if (result.failed_by(Failure::Kind::bad_request)) throw UsageError(result.failure->detail);
  if (result.failed_by(Failure::Kind::interrupted) && interrupts_.received() == 0)
    result.failure->detail = "--budget ran out";
  machine_.unread.merge(Context(sampler.unread()));

  Start start = describe_start(result, sampler, is_program, options_.ready.has_value());
  if (query) start.nvml_took = finish_query(*query);
  const audit::Evidence of_run = std::exchange(*last_run_, {});
  if (of_run.has_run() && (experiment == Experiment::first || experiment == Experiment::again))
    start.audit = runner::examine_with_symbols(of_run, worker_.executor(), runner::Extent::start);
  return start;
}

/// Returns how long the NVML query took. If it is still waiting, that is a lower bound.
std::optional<Nanoseconds> LocalExperiments::finish_query(runner::Background& query) {
  query.follow(*machine_.nvml_took + kSecond);
  const bool has_ended = query.is_over();
  const Transcript transcript = query.stop();
  if (transcript.survived) note_survivor(transcript.pid);
  if (transcript.lasted() == 0 || (has_ended && find_failure(transcript))) return std::nullopt;
  return transcript.lasted();
}

void LocalExperiments::release_holder() {
  const Transcript transcript = holder_ ? holder_->stop() : Transcript();
  if (transcript.survived) note_survivor(transcript.pid);
  holder_.reset();
}

void LocalExperiments::note_survivor(int pid) {
  cut_short_ = fmt::format("process {} is stuck in the kernel and cannot be killed", pid);
}

void LocalExperiments::finish(Evidence& evidence) {
  release_holder();
  evidence.machine.unread = machine_.unread;
  const bool has_no_time = time_left() == 0;
  const std::optional<Failure>& first = evidence.starts.front().failure;
  const bool first_was_cut = has_no_time && first && first->kind == Failure::Kind::interrupted;
  if (evidence.cut_short.empty())
    evidence.cut_short = cut_short_.empty() && first_was_cut ? first->message() : cut_short_;
  for (const Start* start : plain_starts(evidence, true)) {
    for (const char* key : {kDriverLibraryKey, kDriverVersionKey, kGpuCountKey, kMpsKey}) {
      if (start->facts.contains(key)) evidence.machine.facts.emplace(key, start->facts.at(key));
    }
  }
}

}  // namespace graphbench::doctor
