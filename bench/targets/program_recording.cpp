#include "bench/targets/program_recording.h"

#include <fcntl.h>

#include <cmath>

#include "analysis/recording/limits.h"
#include "analysis/trace/graph_content.h"
#include "bench/targets/recorded_skeleton.h"
#include "model/program.h"
#include "model/replay.h"
#include "support/mapped_file.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

using protocol::RecordedGraph;

/// Returns null unless the tap finished writing the file.
std::unique_ptr<MappedFile> open_recorded_graph(const std::filesystem::path& path) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(path, absent);
  if (absent || size < sizeof(RecordedGraph)) return nullptr;
  auto file = std::make_unique<MappedFile>(
      Descriptor(check_system(open(path.c_str(), O_RDWR | O_CLOEXEC), "open")), size);
  const RecordedGraph& graph = *file->as<RecordedGraph>();
  return graph.is_complete && graph.file_size() == size ? std::move(file) : nullptr;
}

/// Templates make some names thousands of characters long.
std::string readable_name(const std::string& symbol) {
  constexpr std::size_t kLongest = 200;
  return trace::kernel_signature(symbol).substr(0, kLongest);
}

void add_kernel_names(RecordedGraph& graph, std::vector<std::string>& names) {
  for (const std::string& line : split({graph.names().data(), graph.name_bytes}, '\n')) {
    if (line.empty()) continue;
    const std::size_t number = std::stoul(line);
    if (number >= names.size()) names.resize(number + 1);
    if (names[number].empty()) names[number] = readable_name(line.substr(line.find(' ') + 1));
  }
}

std::map<std::string, double> measured_times(const trace::GraphSummary& figures) {
  std::map<std::string, double> times;
  for (const auto& [name, durations] : {std::pair{kInstantiateCase, &figures.instantiate},
                                        {kRepeatedInstantiation, &figures.repeated_instantiation},
                                        {kFirstLaunchCase, &figures.first_launch},
                                        {kUpdateCase, &figures.updates_of_a_launch},
                                        {kLaunchCallCase, &figures.launch_call},
                                        {kDeviceTimeCase, &figures.device_time},
                                        {kIntervalCase, &figures.interval}}) {
    if (durations->count() > 0) times[name] = std::round(durations->median());
  }
  return times;
}

std::optional<std::string> find_any_problem(const Skeleton& skeleton, std::size_t edges,
                                            std::size_t room) {
  if (skeleton.nodes.size() > std::min(room, kMostNodes) ||
      edges > kMostEdgesPerNode * std::min(room, kMostNodes))
    return "it has too many nodes or edges for a recording";
  for (const SkeletonNode& node : skeleton.nodes) {
    if (auto problem = find_problem(node.operation)) return problem;
  }
  return find_problem(skeleton);
}

}  // namespace

Recording recorded_graphs(const std::filesystem::path& folder, const trace::ProcessSummary& process,
                          bool has_durations) {
  Recording recording;
  RecordingBuilder builder(recording);
  Omissions omissions;
  std::size_t room = kMostNodesInAll;
  for (const trace::GraphSummary& figures : process.graphs) {
    const int number = figures.number;
    if (number == 0) {
      omissions[fmt::format("graphs after the first {} are left out", kMostGraphs)] +=
          figures.instantiate.count();
      continue;
    }
    const auto file =
        open_recorded_graph(folder / protocol::recorded_graph_file(process.pid, number));
    std::optional<std::string> problem = "the driver did not describe it";
    if (file) {
      RecordedGraph& graph = *file->as<RecordedGraph>();
      Skeleton skeleton = recorded_skeleton(graph, figures.launches,
                                            figures.updates_of_a_launch.count(), omissions);
      skeleton.is_captured = figures.capture.count() > 0;
      problem = find_any_problem(skeleton, graph.edge_count, room);
      if (!problem) {
        room -= std::max(skeleton.nodes.size(), graph.edge_count / kMostEdgesPerNode + 1);
        add_kernel_names(graph, recording.kernel_names);
        builder.add(skeleton, {.number = number,
                               .launches = static_cast<std::int64_t>(figures.launches),
                               .updated_launches =
                                   static_cast<std::int64_t>(figures.updates_of_a_launch.count())});
        if (!has_durations) recording.graphs.back().measured_ns = measured_times(figures);
        if (has_durations && recording.graphs.back().durations_ns.empty() && figures.nodes[0] > 0 &&
            figures.launches > 0)
          ++omissions["graphs that left no record of a kernel have no durations"];
      }
    }
    if (problem)
      recording.omitted.push_back(fmt::format("graph {} is left out: {}", number, *problem));
  }
  for (const auto& [remark, count] : omissions) {
    if (!remark.empty() && count > 0)
      recording.omitted.push_back(fmt::format("{} ({})", remark, count));
  }
  return recording;
}

void take_measured_times(const Recording& untraced, Recording& traced) {
  for (Recording::Graph& graph : traced.graphs) {
    const auto same = std::ranges::find(untraced.graphs, graph.number, &Recording::Graph::number);
    if (same != untraced.graphs.end() && same->nodes == graph.nodes)
      graph.measured_ns = same->measured_ns;
  }
}

}  // namespace graphbench::runner
