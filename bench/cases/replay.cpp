// The rows of recordings: those that ship with graphbench, or those of --replay.
#include "model/replay.h"

#include "analysis/recording/features.h"
#include "analysis/recording/graph_choice.h"
#include "analysis/recording/recording_file.h"
#include "bench/cases/grids.h"
#include "bench/worker/replay/checked_replay.h"
#include "bench/worker/replay/replay_trials.h"
#include "model/program.h"
#include "support/embedded_text.h"

namespace graphbench {
std::vector<EmbeddedText> shipped_recordings();
}

namespace graphbench::worker {
namespace {

/// Where a row of a shipped recording runs by default.
enum class Shipped { standard, standard_unprofiled, full };

struct ReplayCase {
  const char* name;
  void (*body)(Trial&, Skeleton);
  Shipped shipped = Shipped::full;
  bool is_explained = false;
  std::vector<ProfilerState> states;
  Metric metric;
};

std::vector<ReplayCase> cases_for(const Skeleton& skeleton) {
  const Metric bytes{.unit = Unit::bytes, .pace = Pace::memory};
  std::vector<ReplayCase> all = {
      {skeleton.is_captured ? kCaptureCase : kBuildCase, time_building, Shipped::full, false,
       without_a_ready_graph()},
      {kInstantiateCase, time_instantiation, Shipped::standard_unprofiled, true,
       without_a_ready_graph()},
      {kFirstLaunchCase, time_first_launch, Shipped::full, true, without_a_ready_graph()},
      {kUpdateCase, time_updates, Shipped::standard_unprofiled, true},
      {kLaunchCallCase, time_launch_call, Shipped::standard, true},
      {kRoundTripCase, time_round_trip, Shipped::standard, true, {}, {.pace = Pace::device}},
      // A profiler's buffers would be counted too.
      {kHostBytesCase, count_host_bytes, Shipped::full, false, {kNoProfiler}, bytes},
      {kDeviceBytesCase, count_device_bytes, Shipped::full, false, {kNoProfiler}, bytes}};
  if (!skeleton.has_updates())
    std::erase_if(all, [](const ReplayCase& each) { return each.body == time_updates; });
  return all;
}

bool has_conditionals(const Skeleton& skeleton) {
  return std::ranges::any_of(skeleton.nodes, &Operation::is_conditional, &SkeletonNode::operation);
}

/// The first instantiation in a process costs more, because the driver has no memory yet that it
/// can use again.
void time_first_instantiation(Scenario& scenario, const Skeleton& skeleton) {
  CopyBuffers buffers;
  Replay replay(make_stand_ins(skeleton, buffers), scenario.stream);
  replay.build();
  scenario.report(scenario.phases.time("Measure", [&] { replay.instantiate(); }));
  synchronize(scenario.stream);
  scenario.phases.enter("Check");
  CheckedReplay checked(skeleton, scenario.stream);
  checked.run();
  checked.verify();
}

/// Makes the cases of one recording. Each expands its skeleton only when it runs.
class ReplayCases {
 public:
  ReplayCases(const std::filesystem::path& file, Recording recording, std::vector<Case>& cases)
      : name_(recording_name(file)),
        recording_(std::make_shared<const Recording>(std::move(recording))),
        cases_(cases) {}

  void add_shipped() {
    const Recording::Graph& graph = *choose_graphs(*recording_, "").front();
    const Skeleton skeleton = recording_->skeleton(graph);
    for (const ReplayCase& each : cases_for(skeleton)) {
      Case& made = add(each, graph, skeleton, "");
      if (each.shipped == Shipped::full) made.full = std::exchange(made.standard, {});
      if (each.shipped == Shipped::standard_unprofiled) made.arrange = unprofiled_by_default;
    }
  }

  void add_chosen(const std::string& choice) {
    for (const Recording::Graph* graph : choose_graphs(*recording_, choice)) {
      const Skeleton skeleton = recording_->skeleton(*graph);
      for (const ReplayCase& each : cases_for(skeleton)) add(each, *graph, skeleton, "");
      // What happens once in a process is as noisy as a start.
      add({kFirstInstantiateCase,
           nullptr,
           Shipped::full,
           false,
           {kNoProfiler},
           {.threshold = 0.10}},
          *graph, skeleton, "")
          .scenario = [recording = recording_, graph](Scenario& scenario) {
        time_first_instantiation(scenario, recording->skeleton(*graph));
      };
    }
    const GraphList graphs = graphs_in_rotation(*recording_);
    if (graphs.empty()) return;
    add_rotation(kLaunchCallCase, graphs);
    add_rotation(kRoundTripCase, graphs);
  }

  void add_without_features(const std::string& choice) {
    const Recording::Graph& graph = choose_one_graph(*recording_, choice);
    const Skeleton whole = recording_->skeleton(graph);
    std::vector<std::string_view> removals = {""};
    for (const Feature* feature : features_of(whole)) removals.push_back(feature->name);
    if (removals.size() > 2) removals.push_back(kAllFeatures);
    removals.push_back(kNoFeature);
    for (const ReplayCase& each : cases_for(whole)) {
      for (const std::string_view removal : removals) {
        const auto rest = without_feature(whole, removal, each.body == time_round_trip);
        if (each.is_explained && rest && (each.body != time_updates || rest->has_updates()))
          add(each, graph, whole, removal);
      }
    }
  }

 private:
  Case& add(const ReplayCase& kind, const Recording::Graph& graph, const Skeleton& whole,
            std::string_view removal) {
    Point point = {{kFromAxis, name_}, {kGraphAxis, std::to_string(graph.number)}};
    if (!removal.empty()) point.emplace_back(kWithoutAxis, removal);
    const auto body = [recording = recording_, &graph, removal, time = kind.body](Trial& trial) {
      time(trial,
           without_feature(recording->skeleton(graph), removal, time == time_round_trip).value());
    };
    Case& made = cases_.emplace_back(Case{.name = kReplayFamily + std::string(kind.name),
                                          .body = body,
                                          .standard = {point},
                                          .states = kind.states,
                                          .metric = kind.metric,
                                          .takes_turns = !has_conditionals(whole),
                                          .times_instantiation = kind.body == time_instantiation});
    // The size decides which controls a row gets, and whether the device paces it.
    made.metric.axes[kNodesCounter] = std::to_string(graph.nodes);
    if (kind.metric.unit == Unit::bytes) made.arrange = in_group("memory");
    return made;
  }

  void add_rotation(std::string_view which, const GraphList& graphs) {
    const auto body = [recording = recording_, graphs, which](Trial& trial) {
      std::vector<Skeleton> skeletons;
      for (const Recording::Graph* graph : graphs) skeletons.push_back(recording->skeleton(*graph));
      time_rotation(trial, std::move(skeletons), which == kRoundTripCase);
    };
    // The rotation holds much memory, so it runs last in its process and takes no turns with a
    // partner.
    cases_.push_back({.name = kReplayFamily + std::string(which),
                      .body = body,
                      .standard = {{{kFromAxis, name_}, {kGraphAxis, kRotation}}},
                      .takes_turns = false});
  }

  std::string name_;
  std::shared_ptr<const Recording> recording_;
  std::vector<Case>& cases_;
};

std::vector<Case> replay_cases(const protocol::ReplayChoice& choice) {
  std::vector<Case> cases;
  for (const std::string& file : choice.files) {
    ReplayCases of_file(file, read_recording(file), cases);
    choice.removes_features ? of_file.add_without_features(choice.graphs)
                            : of_file.add_chosen(choice.graphs);
  }
  if (!choice.files.empty()) return cases;
  for (const EmbeddedText& file : shipped_recordings())
    ReplayCases(file.path, parse_recording(file.text), cases).add_shipped();
  return cases;
}

const ReplayRegistration replays{replay_cases};

}  // namespace
}  // namespace graphbench::worker
