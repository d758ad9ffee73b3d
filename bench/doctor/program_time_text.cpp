// Where the time of a user's program went.
#include <fmt/format.h>

#include "analysis/report/start_text.h"
#include "bench/doctor/causes.h"
#include "bench/doctor/doctor_output.h"
#include "model/phases.h"
#include "support/display.h"

namespace graphbench::doctor {
namespace {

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
  const report::ShownStart shown{first.audit.start,
                                 later.empty() ? nullptr : &later.front()->audit.start, "first run",
                                 "second run"};
  std::int64_t from_storage = 0;
  for (const auto& [phase, bytes] : first.bytes_read) from_storage += bytes;
  const std::string sizes = fmt::format(
      "The {}program has {} by its cuInit, and loads {}.{}",
      process.framework.empty() ? "" : process.framework + " ",
      count_and_size(process.libraries, "libraries", process.library_bytes),
      count_and_size(process.modules, process.modules == 1 ? "module" : "modules",
                     process.module_bytes),
      from_storage >= 1'000'000 ? fmt::format(" Its first run reads {} from storage.",
                                              bytes_text(static_cast<double>(from_storage)))
                                : "");
  return report::start_text(shown, kReportWidth) + graphbench::wrapped("", sizes, kReportWidth);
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
