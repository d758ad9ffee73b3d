// Nsight Systems.
#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <set>

#include "bench/tools/sqlite.h"
#include "bench/tools/tool.h"
#include "model/counters.h"
#include "model/profiler_state.h"
#include "model/proof.h"
#include "support/output_file.h"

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
      // NVTX loads one tool, and in a user's program that is the tap.
      needs.metric.is_of_program() ? "--trace=cuda" : "--trace=cuda,nvtx", "--sample=none",
      "--cpuctxsw=none", "--wait=primary", "--export=sqlite",
      needs.state == kNsysGraph ? "--cuda-graph-trace=graph" : "--cuda-graph-trace=node",
      "--output=" + with_percent_escaped(run.traces / "trace-") + "%p"};
  // Python's multiprocessing forks its workers, and they never call exec.
  if (needs.metric.is_of_program()) arguments.emplace_back("--trace-fork-before-exec=true");
  if (needs.captures_range) {
    arguments.insert(arguments.end(),
                     {"--capture-range=cudaProfilerApi", "--capture-range-end=stop"});
  }
  return arguments;
}

/// Counts the records of a report, in all or by the NVTX range of a row.
class NsysReport {
 public:
  NsysReport(const fs::path& file, const fs::path& nsys)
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

  /// Counts the records in the row's NVTX range, or in the whole report if `row` is empty.
  [[nodiscard]] Counters count(const std::string& row) const {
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

  /// From 2026.1, nsys traces with the GPU's hardware where it can, which costs the host less. It
  /// says which way it took among its diagnostics.
  [[nodiscard]] std::map<std::string, std::string> facts() const {
    if (!tables_.contains("DIAGNOSTIC_EVENT")) return {};
    for (const auto& record : database_.query("SELECT * FROM DIAGNOSTIC_EVENT")) {
      for (const std::string& text : record) {
        if (text.starts_with("Hardware tracing used")) return {{kTraceKey, "hardware"}};
        if (text.find("software instrumented") != std::string::npos)
          return {{kTraceKey, "software"}};
      }
    }
    return {};
  }

 private:
  static constexpr const char* kTraceKey = "nsys_trace";
  Sqlite database_;
  std::set<std::string> tables_;
  std::map<std::string, std::string> conditions_ = {{"", ""}};
};

/// Compares the number of records in the report with the number that the worker expects.
ToolResult count_records(const NsysReport& report, const ToolRun& run,
                         const Transcript& transcript) {
  ToolResult result{.facts = report.facts()};
  const auto count = [&](const std::string& row, const std::string& range, Counters expected) {
    result.counters[row] = report.count(range);
    expected.merge(Counters(result.counters[row]));
    if (const auto shortfall = find_shortfall(expected); shortfall && !result.failure)
      result.failure = unproven("nsys " + *shortfall + (range.empty() ? "" : ", in " + range));
  };
  for (const protocol::Event& event : transcript.events) {
    if (const auto* sample = std::get_if<protocol::Measured>(&event)) {
      // A row's range begins before its capture range does, and so is not in the trace.
      count(sample->row, run.rows.front().captures_range ? "" : sample->row, sample->counters);
    } else if (const auto* shared = std::get_if<protocol::SharedCounters>(&event)) {
      for (const protocol::Row& row : run.rows) count(row.name, "", shared->counters);
    }
  }
  return result;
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
ToolResult review_raw_stream(const fs::path& stream, const ToolRun& run) {
  if (holds_marker(stream)) return {.counters = counter_for_all(run, "marker_records", 1)};
  return {Failure{Failure::Kind::unsupported,
                  "nsys wrote only a raw stream, which does not show that it recorded; to write a "
                  "report, its importer needs libdw.so.1"}};
}

/// Returns the report's path without its extension. Copies of a worker share the folder, so the pid
/// picks the file. A user's program has the folder to itself.
std::string report_stem(const ToolRun& run, const Transcript& transcript) {
  if (const auto* hello = transcript.find<protocol::Hello>())
    return run.traces / fmt::format("trace-{}", hello->pid);
  const fs::directory_iterator first(run.traces);
  return first != fs::directory_iterator() ? fs::path(first->path()).replace_extension()
                                           : run.traces;
}

ToolResult review_nsys(const ToolRun& run, const Transcript& transcript) {
  if (std::optional<Failure> failure = find_failure(transcript)) {
    // nsys reports its target's fatal signal as a shell does, by exiting with 128 plus its number.
    const int signal = transcript.code - 128;
    if (failure->kind == Failure::Kind::exit && signal > 0 && signal < NSIG)
      failure = Failure{Failure::Kind::crash, signal_name(signal)}.in_phase(failure->phase);
    return {.failure = failure, .is_trace_lost = true};
  }
  if (transcript.find<protocol::Measured>() == nullptr &&
      transcript.find<protocol::SharedCounters>() == nullptr)
    return {};

  const std::string stem = report_stem(run, transcript);
  if (fs::exists(stem + ".qdstrm")) return review_raw_stream(stem + ".qdstrm", run);
  if (!fs::exists(stem + ".sqlite")) return {unproven("nsys wrote no report")};
  try {
    return count_records(NsysReport(stem + ".sqlite", run.program), run, transcript);
  } catch (const LibraryError& error) {
    return {
        Failure{Failure::Kind::unsupported,
                fmt::format("nsys's report cannot be checked without SQLite ({})", error.what())}};
  } catch (const std::runtime_error& error) {
    return {unproven(fmt::format("nsys's report cannot be read: {}", error.what()))};
  }
}

}  // namespace

const Tool kNsysTool{"nsys", "nsys", prepare_nsys, review_nsys};

}  // namespace graphbench::runner
