// Where the time of a user's program went.
#include <fmt/format.h>

#include "bench/doctor/causes.h"
#include "bench/doctor/doctor_output.h"
#include "model/phases.h"
#include "support/display.h"

namespace graphbench::doctor {
namespace {

Nanoseconds graph_time(const Start& start) {
  return start.process().capture + start.process().instantiate;
}

/// A capture holds the program's own work too, so it is not counted as the driver's.
Nanoseconds driver_time(const Start& start) {
  return total_time(start) + start.process().instantiate;
}

std::string count_and_size(std::uint64_t count, const std::string& nouns, std::uint64_t bytes) {
  return fmt::format("{} {} of {}", count, nouns, bytes_text(static_cast<double>(bytes)));
}

}  // namespace

std::string program_time_text(const Evidence& evidence) {
  if (evidence.command.empty() || evidence.starts.empty() ||
      evidence.starts.front().processes.empty())
    return "";
  const Start& first = evidence.starts.front();
  const ProcessStart process = first.process();
  const Starts later = timed_starts(evidence, Experiment::again);
  std::vector<Cells> rows = {{"", "first run", later.empty() ? "" : "later", ""}};
  const auto add = [&](const char* what, const Measure& measure, std::string detail,
                       const char* phase = "") {
    if (const std::int64_t bytes = first.bytes_read_in(phase); bytes >= 1'000'000) {
      detail += fmt::format("{}{} read from storage", detail.empty() ? "" : "; ",
                            bytes_text(static_cast<double>(bytes)));
    }
    rows.push_back({what, time_text(measure(first)),
                    later.empty() ? "" : time_text(median_time(later, measure)), detail});
  };
  const auto add_phase = [&](const char* what, const char* phase, const std::string& detail = "") {
    if (first.has_phase(phase)) add(what, in_phase(phase), detail, phase);
  };
  add_phase("before CUDA: imports and libraries", kBeforeDriverPhase,
            count_and_size(process.libraries, "libraries", process.library_bytes));
  add_phase("cuInit", kCuInitPhase);
  add_phase("making the context", kContextPhase);
  add_phase("loading modules", kModulePhase,
            count_and_size(process.modules, process.modules == 1 ? "module" : "modules",
                           process.module_bytes));
  if (process.captures > 0) {
    add(
        "capturing graphs", [](const Start& start) { return start.process().capture; },
        counted(process.captures, "capture"));
  }
  if (process.instantiations > 0) {
    add(
        "instantiating graphs", [](const Start& start) { return start.process().instantiate; },
        counted(process.instantiations, "graph"));
  }
  const auto own_work = [](const Start& start) {
    return std::max<Nanoseconds>(start.time_in(kRestPhase).wall - graph_time(start), 0);
  };
  if (first.has_phase(kRestPhase)) add("its own work, and its exit", own_work, "", kRestPhase);
  const Nanoseconds in_driver = driver_time(first);
  return fmt::format("The {}program ran for {}. CUDA's start is {} of that ({:.0f}%).\n{}",
                     process.framework.empty() ? "" : process.framework + " ",
                     time_text(first.lasted), time_text(in_driver),
                     100.0 * static_cast<double>(in_driver) /
                         static_cast<double>(std::max(first.lasted, in_driver + 1)),
                     indented_table(rows, "lrrl"));
}

std::string processes_text(const Evidence& evidence) {
  if (evidence.starts.empty() || evidence.starts.front().processes.size() < 2) return "";
  const Start& first = evidence.starts.front();
  const std::optional<Straggler> straggler = find_straggler(evidence, first);
  std::vector<Cells> rows = {
      {"rank", "pid", kBeforeDriverPhase, kCuInitPhase, kContextPhase, kModulePhase, "ready"}};
  for (const ProcessStart& each : first.processes) {
    rows.push_back({std::to_string(each.rank), std::to_string(each.pid),
                    time_text(each.before_driver), time_text(each.init), time_text(each.context),
                    time_text(each.module_load), each.ready ? time_text(*each.ready) : "never",
                    straggler && straggler->rank == each.rank ? "late" : ""});
  }
  return indented_table(rows, "l");
}

}  // namespace graphbench::doctor
