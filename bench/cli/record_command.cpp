// graphbench record --out=FILE -- COMMAND...
#include "analysis/formats/output_guard.h"
#include "analysis/recording/graph_choice.h"
#include "analysis/recording/recording_file.h"
#include "analysis/report/run_text.h"
#include "bench/cli/measure_flags.h"
#include "bench/cli/single_runs.h"
#include "bench/targets/program_recording.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"
#include "support/version.h"

namespace graphbench::cli {
namespace {

struct RecordFlags {
  std::string out;
  runner::Setup setup;
  runner::Program program;
  Nanoseconds phase_timeout = 120 * kSecond;
  std::optional<int> rank;
  bool omits_names = false;
  bool omits_durations = false;
};

struct RecordedRun : SingleRun {
  Recording recording;
};

/// Has the tap keep the graphs of each run.
class RecordingRuns : public SingleRuns {
 public:
  explicit RecordingRuns(const RecordFlags& flags)
      : SingleRuns(flags.setup, with_graphs_taken(flags.program, this), flags.phase_timeout),
        flags_(flags) {}

  RecordedRun record(ProfilerState state) {
    if (!has_state(state)) throw UsageError("record cannot run under another profiler");
    is_traced_ = state != kNoProfiler;
    return {run(state), std::exchange(recording_, {})};
  }

 private:
  static runner::Program with_graphs_taken(runner::Program program, RecordingRuns* runs) {
    program.take_graphs = [runs](const auto& folder, const auto& ranks) {
      runs->take_graphs(folder, ranks);
    };
    return program;
  }

  void take_graphs(const std::filesystem::path& folder, const std::vector<trace::Rank>& ranks) {
    const auto chosen = std::ranges::find_if(ranks, [&](const trace::Rank& rank) {
      return flags_.rank ? rank.number == *flags_.rank : !rank.process->graphs.empty();
    });
    if (chosen == ranks.end()) return;
    recording_ = runner::recorded_graphs(folder, *chosen->process, is_traced_);
    if (ranks.size() > 1) {
      recording_.omitted.push_back(
          fmt::format("the program has {} ranks, and these are the graphs of rank {}", ranks.size(),
                      chosen->number));
    }
  }

  const RecordFlags& flags_;
  bool is_traced_ = false;
  Recording recording_;
};

struct Durations {
  /// If the recording has no durations, this says why.
  std::string absence;
  bool has_failed = false;
};

/// Runs the program a second time, under CUPTI, to time its kernels.
Durations add_durations(RecordingRuns& runs, Recording& recording) {
  runs.say("run 2 of 2: how long each kernel takes");
  RecordedRun traced = runs.record(kCuptiKernel);
  if (runs.signal() != 0) return {};
  if (traced.result.failure || traced.recording.graphs.empty()) {
    runs.say("under CUPTI: " + (traced.problem.empty() ? "it made no graph" : traced.problem));
    return {"the program could not be traced", traced.result.has_failed()};
  }
  runner::take_measured_times(recording, traced.recording);
  recording = std::move(traced.recording);
  return {};
}

std::string recording_summary(const Recording& recording, const std::string& file) {
  std::string text =
      fmt::format("{} holds {}.\n", printable(file), counted(recording.graphs.size(), "graph"));
  for (const Recording::Graph* graph : choose_graphs(recording, "")) {
    text += fmt::format("  graph {}: {}; launches: {}\n", graph->number,
                        nodes_text(recording.skeleton(*graph)), graph->launches);
  }
  if (!recording.omitted.empty()) text += "What it lacks:\n";
  for (const std::string& line : recording.omitted) text += "  " + printable(line) + "\n";
  return text;
}

bool parse_record_flags(CLI::App& parser, Arguments arguments, RecordFlags& flags) {
  parser.footer("End with -- COMMAND..., which is run twice.");
  add_path_flag(parser, "--out", "FILE", "Where to write", flags.out)->required();
  parser.add_flag("--no-names", flags.omits_names, "Leave out the names of kernels");
  parser.add_flag("--no-durations", flags.omits_durations, "Run it only once, with no profiler");
  parser.add_option("--rank", flags.rank, "Of several processes (the first with a graph)")
      ->type_name("N");
  add_setup_flags(parser, flags.setup);
  add_seconds_flag(parser, "--timeout", 0.001, flags.phase_timeout, "Limit for each phase (120)");
  add_seconds_flag(parser, "--duration", 0.001, flags.program.duration,
                   "Stop a program that never ends after this long");
  flags.program.command = take_command(arguments);
  if (!parse(parser, arguments)) return false;
  if (flags.program.command.empty()) throw UsageError("record needs a program after --");
  flags.setup = runner::validated(flags.setup);
  return true;
}

/// Returns the exit status.
int write_recording(const RecordFlags& flags, const OutputFile& file, RecordedRun& first,
                    const Durations& durations, RecordingRuns& runs) {
  Recording& recording = first.recording;
  if (!durations.absence.empty())
    recording.omitted.push_back("kernels have no durations: " + durations.absence);
  if (flags.omits_names) recording.kernel_names.clear();
  // The source lists nothing that names the host, the user or the program.
  recording.source = {{"graphbench_version", version()}};
  for (const char* key : {kGpuNameKey, kComputeCapabilityKey, kDriverVersionKey})
    recording.source[key] = value_in(first.result.facts, key);
  const bool is_whole = !first.result.has_failed() && !durations.has_failed;
  if (is_whole) file.finish(recording_json(recording));
  const std::string written = is_whole ? flags.out : write_partial(file, recording_json(recording));
  if (written != flags.out) runs.say(flags.out + " stays as it was");
  print(recording_summary(recording, written));
  return first.result.has_failed() || written != flags.out ? kExitFailed : kExitGood;
}

int record_command(CLI::App& parser, const Arguments& arguments) {
  RecordFlags flags;
  if (!parse_record_flags(parser, arguments, flags)) return kExitGood;
  const OutputFile file =
      open_output(flags.out, FileKind::recording, files_named_by(flags.program.command));
  RecordingRuns runs(flags);
  runs.say(
      fmt::format("run 1 of {}: the graphs, and what they cost", flags.omits_durations ? 1 : 2));
  RecordedRun first = runs.record(kNoProfiler);
  Recording& recording = first.recording;
  if (const auto obstacle = runner::find_obstacle(first.result)) {
    runs.say(obstacle->message);
    return kExitNoGpu;
  }
  if (first.result.has_failed()) {
    runs.say("the program " + first.problem);
    std::cerr << last_lines("stderr", first.result.failure->output);
  }
  Durations durations{first.result.failure ? "the program failed" : "--no-durations was given"};
  if (!first.result.failure && !flags.omits_durations && !recording.graphs.empty())
    durations = add_durations(runs, recording);
  if (runs.signal() != 0) return kExitSignalBase + runs.signal();
  if (recording.graphs.empty()) {
    for (const std::string& line : recording.omitted) runs.say(line);
    if (first.result.failed_by(Failure::Kind::unsupported)) runs.say(first.problem);
    runs.say(fmt::format("{} instantiated no graph that can be recorded, so nothing was written",
                         flags.rank ? fmt::format("rank {}", *flags.rank) : "the program"));
    return first.result.has_failed() ? kExitFailed : kExitNoGpu;
  }

  return write_recording(flags, file, first, durations, runs);
}

const Subcommand record_subcommand(
    "record", "Saves the shape of a program's graphs, for --replay, explain and export.",
    record_command);

}  // namespace
}  // namespace graphbench::cli
