// Turns what a worker sent into samples.
#include <algorithm>

#include "bench/targets/worker_target.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

using protocol::Row;

void add_phases(const Transcript& transcript, JobResult& result) {
  result.phases = {kProcessPhase};
  for (const protocol::Event& event : transcript.events) {
    if (const auto* entered = std::get_if<protocol::PhaseEntered>(&event)) {
      result.phases.push_back(entered->phase);
    } else if (const auto* span = std::get_if<protocol::Span>(&event)) {
      result.phase_times[span->phase] = span->took;
    } else if (const auto* milestone = std::get_if<protocol::Milestone>(&event)) {
      result.phase_times[milestone->phase] = milestone->at - transcript.began;
    } else if (const auto* done = std::get_if<protocol::Done>(&event)) {
      result.phases.emplace_back(kExitPhase);
      if (!result.failure) result.phase_times[kExitPhase] = transcript.ended - done->at;
    }
  }
}

void add_samples(const std::vector<Row>& rows, const Transcript& transcript, const ToolResult& tool,
                 JobResult& result) {
  std::map<std::string, Sample> sent;
  for (const protocol::Event& event : transcript.events) {
    if (const auto* each = std::get_if<protocol::Measured>(&event)) {
      sent[each->row] = {Outcome::measured, each->real_ns, each->cpu_ns, each->iterations,
                         each->counters};
    } else if (const auto* skip = std::get_if<protocol::Skip>(&event)) {
      sent[skip->row] = failed_sample({Failure::Kind::unsupported, skip->reason});
    }
  }
  const auto* shared = transcript.find<protocol::SharedCounters>();
  for (const Row& row : rows) {
    if (result.phase_times.contains(row.phase))
      sent.emplace(row.name, phase_sample(result.phase_times[row.phase]));
    if (!sent.contains(row.name)) continue;
    Sample& sample = sent[row.name];
    if (sample.outcome == Outcome::measured) {
      if (tool.is_trace_lost) continue;
      if (shared != nullptr) sample.counters.merge(Counters(shared->counters));
      if (tool.counters.contains(row.name))
        sample.counters.merge(Counters(tool.counters.at(row.name)));
      if (value_in(result.facts, kKernelCodeKey) == kPtxCode) sample.label = "PTX JIT";
    }
    result.samples[row.name] = std::move(sample);
  }
}

/// Gives the failure to the rows that it belongs to.
void add_failed_samples(const std::vector<Row>& rows, JobResult& result) {
  const Sample failed = failed_sample(*result.failure);
  const bool is_of_all =
      result.failed_by(Failure::Kind::unproven) || result.failed_by(Failure::Kind::unsupported);
  if (is_of_all) result.samples.clear();

  const auto without_sample = [&](auto first, auto last) {
    std::vector<Row> found(first, last);
    std::erase_if(found, [&](const Row& row) { return result.samples.contains(row.name); });
    return found;
  };
  const auto in_progress = std::ranges::find(rows, result.failed_row, &Row::name);
  if (in_progress != rows.end() && !is_of_all) {
    result.samples[in_progress->name] = failed;
    result.lost = without_sample(rows.begin(), in_progress);
    result.unreached = without_sample(in_progress, rows.end());
    return;
  }
  const std::vector<Row> pending = without_sample(rows.begin(), rows.end());
  for (const Row& row : pending) result.samples[row.name] = failed;
  if (rows.size() == 1 && rows.front().metric.is_judged_by_survival()) {
    result.samples[rows.front().name] = failed;  // even if it crashed only at exit
  } else if (pending.empty()) {
    const Metric metric =
        Metric{.stage = Stage::exit, .case_name = "Worker/Exit"}.in_state(rows.front().state);
    const std::string name = metric.case_name + "/profiler:" + metric.profiler;
    result.unlisted_rows = {{.name = name, .metric = metric}};
    result.samples[name] = failed;
  }
}

}  // namespace

JobResult worker_result(const std::vector<Row>& rows, const Transcript& transcript,
                        const ToolResult& tool) {
  const auto* hello = transcript.find<protocol::Hello>();
  JobResult result{.failure = tool.failure ? tool.failure : find_failure(transcript),
                   .failed_row = transcript.position.row,
                   .facts = transcript.facts(),
                   .lasted = transcript.lasted(),
                   .pid = hello != nullptr ? hello->pid : 0,
                   .survivor = transcript.survived ? transcript.pid : 0};
  result.facts.insert(tool.facts.begin(), tool.facts.end());
  add_phases(transcript, result);
  add_samples(rows, transcript, tool, result);
  if (!result.failure && result.samples.size() < rows.size())
    result.failure =
        Failure{.detail = "the worker finished with no result for this row"}.in_phase(kExitPhase);
  if (!result.failure || result.failed_by(Failure::Kind::interrupted)) return result;

  // The beginning of the log is kept, because a tool's first finding is the cause of the others.
  constexpr std::size_t kLogBytes = 2048;
  result.failure->output = transcript.output_tail + tool.log.substr(0, kLogBytes);
  add_failed_samples(rows, result);
  return result;
}

}  // namespace graphbench::runner
