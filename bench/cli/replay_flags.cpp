#include "bench/cli/replay_flags.h"

#include "analysis/recording/graph_choice.h"
#include "analysis/recording/recording_file.h"
#include "model/replay.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {

void add_replay_flags(CLI::App& parser, protocol::ReplayChoice& replay) {
  parser.add_option("--replay", replay.files, "Measure a recording's graphs; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->take_all();
  parser.add_option("--graph", replay.graphs, "Which of them, with commas between (the most used)")
      ->type_name("LIST|all");
}

Context check_recordings(protocol::ReplayChoice& replay) {
  if (replay.files.empty() && !replay.graphs.empty()) throw UsageError("--graph needs --replay");
  Context facts;
  std::vector<std::string> notes;
  for (std::string& file : replay.files) {
    if (file.empty()) throw UsageError("--replay is empty");
    if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file))
      throw UsageError(file + ": every worker reads a recording again, so it must be a plain file");
    const Recording recording = read_recording(file);
    const std::string name = recording_name(file);
    // The digest is the same however the file is laid out.
    if (!facts.emplace(kRecordingPrefix + name, short_digest(recording_json(recording))).second)
      throw UsageError(fmt::format("--replay: two recordings are named {}; rename one", name));
    file = std::filesystem::absolute(file);
    const std::size_t chosen = choose_graphs(recording, replay.graphs).size();
    if (replay.graphs.empty() && !replay.removes_features && chosen < recording.graphs.size()) {
      notes.push_back(
          fmt::format("{}: of {} graphs, the {} most used have rows; --graph chooses others", name,
                      recording.graphs.size(), chosen));
    }
    const std::size_t in_rotation = graphs_in_rotation(recording).size();
    const auto launched = std::ranges::count_if(
        recording.graphs, [](const Recording::Graph& graph) { return graph.launches > 0; });
    if (!replay.removes_features && launched > 1 && std::cmp_less(in_rotation, launched)) {
      notes.push_back(
          fmt::format("{}: the rotation has room for {} of the {} graphs that were launched", name,
                      in_rotation, launched));
    }
    for (const std::string& line : recording.omitted)
      notes.push_back(name + ": " + printable(line));
  }
  if (!replay.files.empty()) facts[kGraphChoiceKey] = replay.graphs;
  if (!notes.empty()) facts[kNotesKey] = fmt::to_string(fmt::join(notes, "\n"));
  return facts;
}

}  // namespace graphbench::cli
