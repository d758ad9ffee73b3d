#include "tests/harness/traces.h"

#include <fmt/format.h>

#include <sstream>

#include "analysis/audit/examination.h"
#include "analysis/formats/audit_json.h"
#include "model/fingerprint.h"
#include "model/phases.h"
#include "support/mixing.h"
#include "support/strings.h"
#include "tests/harness/runs.h"

namespace graphbench::test {

void MadeUpTrace::call(std::string_view function, TraceEvent event, Nanoseconds took) {
  event.function = find_function_id(function);
  event.began = now_;
  event.ended = now_ + took;
  now_ = event.ended + kMicrosecond;
  reducer_.add({event, thread});
}

void MadeUpTrace::run(std::string_view letters, int times) {
  for (; times > 0; --times) {
    for (const unsigned char letter : letters) {
      if (letter == '.') call("cuStreamSynchronize");
      if (letter == '>') call("cuMemcpyDtoHAsync");
      if (letter >= 'a') call("cuLaunchKernel", {.subject = letter});
      if (letter > '0' && letter <= '9')
        call("cuGraphLaunch", {.subject = letter - std::uint64_t{'0'}});
    }
  }
}

void MadeUpTrace::build(std::uint64_t handle, int kernels) {
  const std::vector<std::pair<int, int>> chain(kernels);
  reducer_.add_note(
      fmt::format("{}{}={}\n{}", kGraphNote, kernels, fingerprint_of_chain(chain), kernels));
  call("cuGraphInstantiateWithFlags",
       {.subject = handle, .amount = static_cast<std::uint64_t>(kernels), .detail = ++builds_});
}

std::string fingerprint_of_chain(const std::vector<std::pair<int, int>>& kernels) {
  NodeHashes whole;
  std::vector<NodeHashes> nodes;
  for (const auto& [name, grid] : kernels) {
    nodes.push_back({mixed(name), mixed(name, grid)});
    whole = {whole.structure + nodes.back().structure, whole.shape + nodes.back().shape};
  }
  return make_fingerprint(whole, nodes);
}

Audit audit_of(trace::ProcessSummary run, const trace::ProcessSummary& timed_run,
               const audit::FindSourceLines& find_lines) {
  const trace::CommandSpan command{.began = {run.driver_entered.wall - kMillisecond}};
  std::vector<trace::ProcessSummary> processes;
  processes.push_back(std::move(run));
  audit::Evidence evidence;
  evidence.add_run({std::move(processes), command});
  evidence.add_work_times({{0, &timed_run}});
  return audit::examine(evidence,
                        [&](const std::string& binary, const std::vector<std::uint64_t>& offsets) {
                          return find_lines ? find_lines(binary, offsets) : audit::SourceLines();
                        });
}

graphbench::Run run_of_traces(std::vector<trace::ProcessSummary> rounds, trace::Ending ending) {
  const std::string state(kNoProfiler);
  graphbench::Run run = our_run({}, {{kCommandKey, "program"}});
  SeriesIndex index;
  audit::Evidence evidence;
  for (trace::ProcessSummary& process : rounds) {
    const std::vector<trace::Rank> ranks = {{0, &process}};
    const trace::CommandSpan command{
        .began = {process.driver_entered.wall - kSecond},
        .ended = {process.steps ? process.steps->ended + kSecond : 9 * kSecond}};
    std::vector<Series> rows = trace::timed_rows(ranks, command, ending, state);
    std::ranges::move(trace::count_rows(ranks, ending, state), std::back_inserter(rows));
    rows.emplace_back(program_row(kTotalPhase, state)).samples = {
        {.real_ns = 9 * kSecond,
         .counters = trace::step_counters(ranks, ending),
         .label = ending == trace::Ending::stopped ? kStoppedLabel : ""}};
    for (const Series& row : rows) {
      Series& all = index.find_or_add(run, row.name);
      all = {row.name, std::move(all.samples), row.metric, row.graph};
      all.samples.push_back(row.samples.front());
    }
    std::vector<trace::ProcessSummary> processes;
    processes.push_back(std::move(process));
    evidence.add_run({std::move(processes), command});
  }
  const Audit audit = audit::examine(
      evidence, [](const auto&, const auto&) { return audit::SourceLines(); },
      [](const auto&, auto) { return std::string(); });
  if (audit.steps > 0) run.context[kAuditKey] = audit_fact(audit);
  return run;
}

trace::ProcessSummary reduce_kept_trace(const std::string& text, trace::ReducerOptions options) {
  trace::Reducer reducer(std::move(options));
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with("# ")) reducer.add_note(line.substr(2));
    ThreadEvent event;
    std::string function;
    unsigned flags = 0;
    std::istringstream words(line);
    if (!(words >> event.began >> event.ended >> function >> event.subject >> event.object >>
          event.amount >> event.detail >> event.result >> flags))
      continue;
    words >> event.thread;
    event.ended += event.began;
    event.function = find_function_id(function);
    event.flags = static_cast<std::uint8_t>(flags);
    reducer.add(event);
  }
  return reducer.finish({});
}

}  // namespace graphbench::test
