#include "bench/targets/worker_target.h"

#include <csignal>
#include <set>

#include "bench/machine/cpu_load.h"
#include "bench/targets/start_control.h"
#include "bench/tools/traced_run.h"
#include "model/replay.h"
#include "support/errors.h"
#include "support/strings.h"
#include "support/write_errors.h"

namespace graphbench::runner {
namespace {

protocol::Request request_for(const Job& job) {
  const protocol::Row& needs = job.rows.front();
  protocol::Request request{.state = needs.state,
                            .gpus = needs.gpus.size(),
                            .shares_gpu = needs.copies > 1,
                            .soak = job.is_in_soak};
  for (const protocol::Row& row : job.rows) {
    request.rows.push_back(row.name);
    if (!row.phase.empty()) request.phases.push_back(row.phase);
  }
  return request;
}

/// Ranks copies, so that the worst has the largest value. Worst is one that outlived SIGKILL, then
/// an interrupted one, then the first to fail (which may have brought the others down), and then
/// the last to be ready.
auto badness(const Transcript& transcript, const JobResult& result) {
  const bool has_failed = result.has_failed();
  return std::tuple(
      transcript.survived, result.failed_by(Failure::Kind::interrupted), has_failed,
      has_failed ? -transcript.ended.wall : transcript.began.wall + result.startup_time());
}

/// The driver writes its JIT cache from inside a worker. If the limit on file size kills the worker
/// there, that is the user's setting and not a crash.
void check_file_size_limit(const std::vector<Transcript>& transcripts) {
  for (const Transcript& each : transcripts) {
    if (each.ended_by(Failure::Kind::crash) && each.code == SIGXFSZ)
      throw UsageError("a worker cannot write a file: " +
                       write_error_text(std::make_error_code(std::errc::file_too_large)));
  }
}

void give_all_rows(const Job& job, const Failure& failure, JobResult& result) {
  result.failure = failure;
  for (const protocol::Row& row : job.rows) result.samples[row.name] = failed_sample(failure);
}

}  // namespace

std::vector<protocol::Row> WorkerTarget::rows() const {
  const Transcript transcript =
      executor()(worker_command(setup(), {.catalogue = true}), {kCatalogueTimeout}).front();
  if (transcript.ended_by(Failure::Kind::interrupted)) return {};
  const auto* catalogue = transcript.find<protocol::Catalogue>();
  const std::optional<Failure> failure = find_failure(transcript);
  // A worker that does not know --replay lists its own rows, or none.
  if (!setup().replay.files.empty() && catalogue != nullptr &&
      (catalogue->rows.empty() || !catalogue->rows.front().name.starts_with(kReplayFamily)))
    throw UsageError(fmt::format("the worker {} cannot replay a recording", setup().worker));
  if (catalogue == nullptr || catalogue->rows.empty() || failure) {
    const std::string_view output = trimmed(transcript.output_tail);
    throw UsageError(fmt::format("the worker {} did not list its benchmarks: {}{}{}",
                                 setup().worker, failure ? failure->message() : "it has none",
                                 output.empty() ? "" : ". It wrote: ", output));
  }
  std::set<std::string> names;
  for (const protocol::Row& row : catalogue->rows) {
    if (!names.insert(row.name).second)
      throw UsageError(
          fmt::format("the worker {} has two benchmarks named {}", setup().worker, row.name));
  }
  return catalogue->rows;
}

JobResult WorkerTarget::run(const Job& job, Supervision supervision) const {
  const protocol::Row& needs = job.rows.front();
  supervision.copies = needs.copies;
  // The control goes first, since the driver's clean-up after a worker could slow it.
  const bool is_judged_start =
      needs.metric.stage == Stage::startup && needs.metric.gating == Gating::threshold;
  const std::optional<double> control =
      is_judged_start ? time_start_control_us(executor()) : std::nullopt;
  const CpuUse before = is_judged_start ? CpuUse::now() : CpuUse();
  JobResult result = needs.jit_cache == protocol::JitCache::usual
                         ? run_once(job, supervision)
                         : run_with_own_cache(job, supervision);
  if (!is_judged_start) return result;
  const std::optional<double> load = share_of_others(before, CpuUse::now());
  for (auto& [name, sample] : result.samples) {
    if (sample.outcome != Outcome::measured) continue;
    if (control) sample.counters[kStartControlCounter] = *control;
    if (load) sample.counters[kLoadControlCounter] = 1 + *load;
  }
  return result;
}

std::array<JobResult, 2> WorkerTarget::run_in_turns(const Job& job, const Target& second,
                                                    const Supervision& supervision) const {
  const auto command_of = [&](const Target& target, const char* turn) {
    protocol::Request request = request_for(job);
    request.turn = turn;
    return target.command_for(job, request);
  };
  const Command partner = command_of(second, "second");
  Supervision both = supervision;
  both.partner = &partner;
  const std::vector<Transcript> transcripts = executor()(command_of(*this, "first"), both);
  check_file_size_limit(transcripts);
  return {worker_result(job.rows, transcripts.at(0), {}),
          worker_result(job.rows, transcripts.at(1), {})};
}

JobResult WorkerTarget::run_once(const Job& job, const Supervision& supervision) const {
  protocol::Request request = request_for(job);
  std::optional<TemporaryFolder> barrier;
  if (job.rows.front().copies_meet)
    request.barrier_folder = barrier.emplace("graphbench-barrier").path();
  Command command = command_for(job, request);
  if (barrier) command.scratch.push_back(barrier->path());

  JobResult worst;
  std::optional<TracedRun> traced;
  if (const Tool* tool = tool_for_state(request.state)) {
    const ToolChoice& choice = setup().tools.at(std::string(tool->name));
    if (!choice.absence.empty()) {
      give_all_rows(job, {Failure::Kind::unsupported, choice.absence}, worst);
      return worst;
    }
    traced.emplace(*tool, choice.program, job.rows).wrap(command);
  }

  const std::vector<Transcript> copies = executor()(command, supervision);
  if (!traced) check_file_size_limit(copies);
  const Transcript* worst_copy = nullptr;
  for (const Transcript& copy : copies) {
    JobResult result = worker_result(job.rows, copy, traced ? traced->review(copy) : ToolResult());
    if (worst_copy != nullptr && badness(copy, result) <= badness(*worst_copy, worst)) continue;
    worst = std::move(result);
    worst_copy = &copy;
  }
  if (traced && !setup().kept_traces.empty())
    worst.notes = traced->keep_traces(setup().kept_traces);
  return worst;
}

// The cache's size proves that the driver compiled when it was cold, and not when it was warm.
JobResult WorkerTarget::run_with_own_cache(Job job, const Supervision& supervision) const {
  const PrivateJitCache cache;
  job.jit_cache = &cache;
  const bool is_primed = job.rows.front().jit_cache == protocol::JitCache::primed;
  JobResult result = run_once(job, supervision);
  const auto cold_bytes = cache.bytes();
  const auto is_good = [&] {
    return !result.failure && result.samples.begin()->second.outcome == Outcome::measured;
  };
  if (is_good() && cold_bytes == 0) {
    give_all_rows(job, unproven("the driver put nothing in its JIT cache"), result);
  } else if (is_primed && is_good()) {
    result = run_once(job, supervision);

    if (is_good() && cache.bytes() != cold_bytes)
      give_all_rows(job, unproven("the driver compiled again despite its JIT cache"), result);
  } else if (is_primed && result.failure) {
    // A start that was only to fill the cache must not leave its time in the warm row.
    result.samples.clear();
    if (!result.failed_by(Failure::Kind::interrupted)) give_all_rows(job, *result.failure, result);
  }
  return result;
}

}  // namespace graphbench::runner
