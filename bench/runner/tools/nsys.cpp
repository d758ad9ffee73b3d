// Nsight Systems.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <set>

#include "bench/protocol/proof.h"
#include "bench/runner/tools/sqlite.h"
#include "bench/runner/tools/tool.h"
#include "support/counters.h"
#include "support/output_file.h"
#include "support/profiler_states.h"
#include "support/trace_marker.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

void write_config(const ToolRun& run) {
  std::string lines;
  for (const auto& [key, value] : run.rows.front().nsys_config)
    lines += fmt::format("{}={}\n", key, value);
  const fs::path folder = run.home / ".config" / "NVIDIA Corporation";
  fs::create_directories(folder);
  OutputFile(folder / "nsys-config.ini").checkpoint(lines);
}

std::vector<std::string> prepare_nsys(const ToolRun& run) {
  const protocol::Row& needs = run.rows.front();
  write_config(run);
  std::vector<std::string> arguments = {
      "profile",
      "--trace=cuda,nvtx",
      "--sample=none",
      "--cpuctxsw=none",
      "--wait=primary",
      "--export=sqlite",
      needs.state == kNsysGraph ? "--cuda-graph-trace=graph" : "--cuda-graph-trace=node",
      "--output=" + with_percent_escaped(run.traces / "trace-") + "%p"};
  if (needs.captures_range) {
    arguments.insert(arguments.end(),
                     {"--capture-range=cudaProfilerApi", "--capture-range-end=stop"});
  }
  return arguments;
}

/// Counts the records of a report, in all or by the NVTX range of a row.
class Report {
 public:
  Report(const fs::path& file, const fs::path& nsys)
      : database_(file, fs::canonical(nsys).parent_path()) {
    // A table with no records is not there at all.
    for (const auto& table : database_.query("SELECT name FROM sqlite_master"))
      tables_.insert(table[0]);
    if (!tables_.contains("NVTX_EVENTS")) return;
    for (const auto& range : database_.query("SELECT text, start, end FROM NVTX_EVENTS WHERE text "
                                             "LIKE '%/profiler:%' AND end NOTNULL")) {
      conditions_[range[0]] = fmt::format("WHERE start BETWEEN {} AND {}", range[1], range[2]);
    }
  }

  /// Of the whole report if `row` is empty.
  [[nodiscard]] protocol::Counters count(const std::string& row) const {
    const std::string condition = conditions_.contains(row) ? conditions_.at(row) : "WHERE 0";
    const auto count_in = [&](const char* table) {
      if (!tables_.contains(table)) return 0.0;
      return std::stod(
          database_.query(fmt::format("SELECT COUNT(*) FROM {} {}", table, condition)).at(0).at(0));
    };
    return {{kKernelRecords, count_in("CUPTI_ACTIVITY_KIND_KERNEL")},
            {kGraphRecords, count_in("CUPTI_ACTIVITY_KIND_GRAPH_TRACE")},
            {kApiRecords, count_in("CUPTI_ACTIVITY_KIND_RUNTIME")}};
  }

 private:
  Sqlite database_;
  std::set<std::string> tables_;
  std::map<std::string, std::string> conditions_ = {{"", ""}};
};

/// Adds the counts to each sample, and returns the first shortfall.
std::optional<std::string> count_records(const Report& report, const ToolRun& run,
                                         Transcript& transcript) {
  const protocol::Row& needs = run.rows.front();
  for (protocol::Event& event : transcript.events) {
    protocol::Counters* counters = nullptr;
    std::string row;
    if (auto* sample = std::get_if<protocol::Sample>(&event)) {
      counters = &sample->counters;
      // A row's range begins before its capture range does, and so is not in the trace.
      if (!needs.captures_range) row = sample->row;
    } else if (auto* shared = std::get_if<protocol::SharedCounters>(&event)) {
      counters = &shared->counters;
    } else {
      continue;
    }
    counters->merge(report.count(row));
    if (const auto shortfall = protocol::find_shortfall(*counters)) {
      return *shortfall + (row.empty() ? "" : ", in " + row);
    }
  }
  return std::nullopt;
}

bool holds_marker(const fs::path& stream) {
  constexpr std::size_t kChunk = 1 << 20;
  const std::string_view marker = kMarkerKernel;
  std::ifstream file(stream, std::ios::binary);
  std::string window(marker.size() + kChunk, '\0');
  while (file.read(&window[marker.size()], kChunk).gcount() > 0) {
    if (window.find(marker) != std::string::npos) return true;
    window.replace(0, marker.size(), window.substr(kChunk));
  }
  return false;
}

/// With no report, the proof is that the raw stream names a kernel which the worker ran.
void review_raw_stream(const fs::path& stream, const ToolRun& run, Transcript& transcript) {
  if (holds_marker(stream)) return add_counter(transcript, "marker_records", 1);
  skip_rows(transcript, run.rows,
            "nsys wrote only a raw stream, which does not show that it recorded; to write a "
            "report, its importer needs libdw.so.1");
}

void review_nsys(const ToolRun& run, Transcript& transcript) {
  // nsys exits as a shell would report its target's signal.
  constexpr int kSignalBase = 128;
  Ending& ending = transcript.ending;
  if (ending.kind == Ending::Kind::exited && ending.code > kSignalBase &&
      ending.code < kSignalBase + NSIG) {
    ending = {Ending::Kind::signalled, ending.code - kSignalBase, "", ending.at};
  }
  if (!ended_well(transcript)) {
    // The trace of a worker that died lacks its last buffers, so nothing that it measured is
    // proved.
    transcript.drop<protocol::Sample>();
    return transcript.drop<protocol::Span>();
  }
  if (transcript.find<protocol::Sample>() == nullptr &&
      transcript.find<protocol::SharedCounters>() == nullptr)
    return;

  const std::string stem =
      run.traces / fmt::format("trace-{}", transcript.find<protocol::Hello>()->pid);
  if (fs::exists(stem + ".qdstrm")) return review_raw_stream(stem + ".qdstrm", run, transcript);
  if (!fs::exists(stem + ".sqlite")) return reject(transcript, "nsys wrote no report");
  try {
    const auto shortfall = count_records(Report(stem + ".sqlite", run.program), run, transcript);
    if (shortfall) reject(transcript, "nsys " + *shortfall);
  } catch (const LibraryError& error) {
    skip_rows(transcript, run.rows,
              fmt::format("nsys's report cannot be checked without SQLite ({})", error.what()));
  } catch (const std::runtime_error& error) {
    reject(transcript, fmt::format("nsys's report cannot be read: {}", error.what()));
  }
}

}  // namespace

const Tool kNsysTool{"nsys", "nsys", prepare_nsys, review_nsys};

}  // namespace graphbench::runner
