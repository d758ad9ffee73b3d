#include "analysis/trace/start.h"

#include <algorithm>

#include "model/phases.h"
#include "model/program.h"
#include "support/strings.h"

namespace graphbench::trace {

const char* phase_of(Call call) {
  static const std::map<Call, const char*> phases = {{Call::attach, kAttachPhase},
                                                     {Call::init, kCuInitPhase},
                                                     {Call::context, kContextPhase},
                                                     {Call::module, kModulePhase},
                                                     {Call::begin_capture, kCaptureCase},
                                                     {Call::end_capture, kCaptureCase},
                                                     {Call::instantiate, kInstantiateCase},
                                                     {Call::launch, kLaunchCallCase},
                                                     {Call::update, kUpdateCase}};
  return phases.contains(call) ? phases.at(call) : kRestPhase;
}

const char* startup_phase_at_end(const ProcessSummary& process) {
  const TraceEvent* call = process.find_in_flight(is_startup_call);
  return phase_of(call != nullptr ? call->phase() : process.failed_start);
}

const ProcessSummary* slowest_start(const std::vector<ProcessSummary>& processes, Nanoseconds end) {
  const auto time_in_driver = [&](const ProcessSummary& process) {
    const TraceEvent* call = process.find_in_flight(is_startup_call);
    return std::pair(process.driver_entered.wall != 0,
                     (call != nullptr ? end - call->began : 0) + process.time_in(Call::init) +
                         process.time_in(Call::context) + process.time_in(Call::module));
  };
  const auto found = std::ranges::max_element(processes, {}, time_in_driver);
  return found != processes.end() && time_in_driver(*found).first ? &*found : nullptr;
}

std::vector<std::pair<std::string, Clocks>> phase_times(const ProcessSummary& process,
                                                        const CommandSpan& command) {
  std::vector<std::pair<std::string, Clocks>> times;
  const auto add = [&](const char* phase, const Clocks& took) {
    times.emplace_back(
        phase, Clocks{std::max<Nanoseconds>(took.wall, 0), std::max<Nanoseconds>(took.user, 0),
                      std::max<Nanoseconds>(took.system, 0)});
  };
  // A process that the command started has CPU clocks of its own.
  const Clocks exec = process.pid == command.pid ? command.began : Clocks{command.began.wall};
  add(kBeforeDriverPhase, process.driver_entered - exec);
  Nanoseconds rest = command.ended.wall - process.driver_entered.wall;
  for (const auto& [phase, took] : process.phases) {
    add(phase_of(phase), took);
    rest -= took.wall;
  }
  add(kRestPhase, {rest});
  return times;
}

ProcessStart describe_start(const Rank& rank, const CommandSpan& command) {
  const ProcessSummary& process = *rank.process;
  ProcessStart start{.rank = rank.number,
                     .is_launched_rank = process.rank == rank.number,
                     .pid = process.pid,
                     .before_driver = process.driver_entered.wall - command.began.wall,
                     .init = process.time_in(Call::init),
                     .context = process.time_in(Call::context),
                     .module_load = process.time_in(Call::module),
                     .capture = static_cast<Nanoseconds>(process.captures.total()),
                     .captures = process.captures.count(),
                     .modules = process.modules,
                     .module_bytes = process.module_bytes,
                     .libraries = process.count_in(kLibrariesNote),
                     .library_bytes = process.count_in(kLibraryBytesNote),
                     .framework = value_in(process.notes, kFrameworkNote)};
  if (process.has_context()) start.ready = process.context_made - command.began.wall;
  for (const GraphSummary& graph : process.graphs) {
    start.instantiate += static_cast<Nanoseconds>(graph.instantiate.total());
    start.instantiations += graph.instantiate.count();
  }
  return start;
}

}  // namespace graphbench::trace
