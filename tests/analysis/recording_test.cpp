// A recording's file, and its limits.
#include <gmock/gmock.h>

#include "analysis/formats/json_text.h"
#include "analysis/formats/text_file.h"
#include "analysis/recording/graph_choice.h"
#include "analysis/recording/operation_fields.h"
#include "analysis/recording/recording_file.h"
#include "support/errors.h"
#include "support/strings.h"
#include "tests/harness/recordings.h"

namespace graphbench::test {
namespace {

/// All that a replay depends on.
std::string spelled_out(const Skeleton& skeleton) {
  std::string text =
      fmt::format("{} {} {}\n", skeleton.flags, skeleton.is_captured, skeleton.is_updated_often);
  for (const SkeletonNode& node : skeleton.nodes) {
    text += fmt::format("{} in {}.{}, {} ns, change {}, after", operation_key(node.operation),
                        node.owner, node.body, node.duration_ns, static_cast<int>(node.change));
    for (const Edge& edge : node.edges)
      text +=
          fmt::format(" {}:{}:{}", edge.parent, static_cast<int>(edge.port), edge.is_programmatic);
    text += "\n";
  }
  return text;
}

std::string recording_text(const std::string& operations,
                           const std::string& bodies = R"({"nodes":[0]})",
                           const std::string& graphs = R"({"body":0})") {
  return fmt::format(
      R"({{"graphbench_recording_schema":"1","operations":[{}],"bodies":[{}],"graphs":[{}]}})",
      operations, bodies, graphs);
}

std::string refusal_of(const std::string& text) {
  try {
    parse_recording(text);
  } catch (const ContentError& error) {
    return error.what();
  }
  return "accepted";
}

constexpr const char* kKernel = R"({"kind":"kernel"})";

TEST(RecordingFile, AnyGraphComesBackAsItWas) {
  std::mt19937 random(1);
  std::vector<Skeleton> skeletons(60);
  for (Skeleton& skeleton : skeletons) skeleton = random_skeleton(random);
  const Recording read = parse_recording(recording_json(recording_of(skeletons)));
  ASSERT_EQ(read.graphs.size(), skeletons.size());
  for (std::size_t index = 0; index < skeletons.size(); ++index)
    ASSERT_EQ(spelled_out(read.skeleton(read.graphs[index])), spelled_out(skeletons[index]))
        << index;
}

TEST(RecordingFile, TheManualsExampleMeansWhatItSays) {
  const std::string page = read_text_file(GRAPHBENCH_SOURCE "/docs/replay.md");
  const std::size_t begin = page.find('{');
  const Recording example = parse_recording(page.substr(begin, page.find("```", begin) - begin));
  const Skeleton skeleton = example.skeleton(example.graphs.at(0));
  EXPECT_THAT(skeleton.runs_per_launch(), testing::ElementsAre(1, 1, 1, 20));
  EXPECT_EQ(skeleton.nodes.back().duration_ns, 4800);
}

TEST(RecordingFile, WhatIsAlikeIsStoredOnce) {
  const Recording recording =
      recording_of(std::vector(50, chain_of(std::vector<Operation>(1000, {NodeKind::kernel}))));
  EXPECT_EQ(recording.operations.size(), 1);
  EXPECT_EQ(recording.bodies.size(), 1);
  EXPECT_THAT(recording_json(recording), testing::HasSubstr(R"("chains":[[0,999]])"));
}

TEST(RecordingFile, AFileCutOffAnywhereIsRefusedAsThat) {
  const std::string whole = recording_text(kKernel);
  for (std::size_t size = 1; size < whole.size(); ++size)
    ASSERT_THAT(refusal_of(whole.substr(0, size)), testing::HasSubstr("cut off")) << size;
}

TEST(RecordingFile, NonsenseIsRefusedWithItsPlaceAndItsCause) {
  const auto kernel_with = [](const std::string& fields) {
    return recording_text(R"({"kind":"kernel",)" + fields + "}");
  };
  const auto two_nodes = [](const std::string& edges) {
    return recording_text(kKernel, R"({"nodes":[0,0],)" + edges + "}");
  };
  const auto graph_with = [](const std::string& fields) {
    return recording_text(kKernel, R"({"nodes":[0]})", R"({"body":0,)" + fields + "}");
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[]", "top level: expected an object"},
      {R"({"benchmarks":[]})", "a results file, and not a recording"},
      {R"({"graphbench_recording_schema":"2"})", "reads version 1, and not '2'"},
      {std::string(100'000, '['), "nested deeper than the limit"},
      {recording_text(kKernel, "", ""), "holds no graph"},
      {recording_text(R"({"kind":"kernal"})"), "operations[0].kind: 'kernal' is not one of"},
      {kernel_with(R"("gird":[1,1,1])"), R"(operations[0]: "gird" has no meaning here)"},
      {kernel_with(R"("kind":"host")"), R"("kind" occurs twice)"},
      {kernel_with(R"("grid":[0,1,1])"), "operations[0].grid[0]: expected a whole number from 1"},
      {kernel_with(R"("block":[1024,2,1])"), "at most 1024 threads"},
      {kernel_with(R"("grid":[3,1,1],"cluster":[2,1,1])"), "not a whole number of clusters"},
      {kernel_with(R"("cluster":[2,0,1])"), "a cluster has 1 to 16 blocks"},
      {kernel_with(R"("shared_bytes":"12")"), R"(but found "12")"},
      {kernel_with(R"("bodies":[0])"), "kind kernel cannot have 1 bodies"},
      {recording_text(R"({"kind":"memcpy","bytes":9,"rows":2,"pitch":8})"), "pitch is less"},
      {recording_text(R"({"kind":"free"})"), "node 0: it frees no allocation"},
      {recording_text(R"({"kind":"child","bodies":[0]})"), "could make a cycle"},
      {recording_text(kKernel, R"({"nodes":[1]})"), "bodies[0].nodes[0]: there is no operation 1"},
      {two_nodes(R"("edges":[[0,1],[1,0]])"),
       "edges[1]: it leads from node 1 to 0, which could make a cycle"},
      {two_nodes(R"("edges":[[1,1]])"), "could make a cycle"},
      {two_nodes(R"("edges":[[0,1]],"chains":[[0,1]])"), "two edges lead from node 0 to 1"},
      {two_nodes(R"("chains":[[0,2]])"), "there is no node 2"},
      {graph_with(R"("durations_ns":[1,2])"), "1 kernel nodes and 2 durations"},
      {graph_with(R"("updated_nodes":[1])"), "there is no node 1"},
      {graph_with(R"("number":2},{"body":0)"), "two graphs have the number 2"},
      {recording_text(R"({"kind":"host"},{"kind":"if","bodies":[0]})",
                      R"({"nodes":[0]},{"nodes":[1]})", R"({"body":1})"),
       "a conditional body cannot hold the kind host"}};
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal_of(text), testing::HasSubstr(cause));
  EXPECT_EQ(refusal_of(kernel_with(R"("grid":[1e3,2.0,1])")), "accepted");
}

/// Each of the `depth` bodies has `width` nodes that hold the body before it.
std::string nested(const std::string& fields, int depth, int width) {
  std::string operations = kKernel;
  std::string bodies = R"({"nodes":[0]})";
  for (int level = 0; level < depth; ++level) {
    operations += fmt::format(R"(,{{{},"bodies":[{}]}})", fields, level);
    bodies += fmt::format(R"(,{{"nodes":{}}})", std::vector(width, level + 1));
  }
  return recording_text(operations, bodies, fmt::format(R"({{"body":{}}})", depth));
}

TEST(RecordingFile, NoFileCanMakeALaunchRunWithoutABound) {
  const std::string too_long = "could make one launch take longer than the limit of 10.0 s";
  EXPECT_THAT(refusal_of(nested(R"("kind":"while","trips":1000)", 3, 1)),
              testing::HasSubstr(too_long));
  EXPECT_THAT(refusal_of(nested(R"("kind":"while","trips":1000000)", 31, 1)),
              testing::HasSubstr(too_long));
  for (const char* operation : {R"({"kind":"kernel","grid":[2147483647,65535,65535]})",
                                R"({"kind":"memcpy","bytes":2e11,"from":"pinned"})"})
    EXPECT_THAT(refusal_of(recording_text(operation)), testing::HasSubstr(too_long));
  EXPECT_THAT(refusal_of(recording_text(kKernel, R"({"nodes":[0]})",
                                        R"({"body":0,"durations_ns":[1e18]})")),
              testing::HasSubstr("from 0 to 1000000000"));
  EXPECT_EQ(refusal_of(nested(R"("kind":"while","trips":100)", 2, 1)), "accepted");
}

TEST(RecordingFile, ASmallFileCannotStandForAHugeGraph) {
  EXPECT_THAT(refusal_of(nested(R"("kind":"child")", 30, 10)),
              testing::HasSubstr("graphs[0]: it has more than the limit of 200000 nodes"));
  EXPECT_THAT(refusal_of(nested(R"("kind":"child")", 5000, 1)),
              testing::HasSubstr("nested deeper"));
}

TEST(GraphChoice, TheMostUsedGraphsComeFirstAndTheRarelyUsedAreLeftOut) {
  Recording recording = recording_of(std::vector(7, chain_of({{NodeKind::kernel}})));
  recording.graphs[0].launches = 0;
  recording.graphs[2].launches = 1000;
  const auto numbers = [](const GraphList& graphs) {
    std::vector<std::int64_t> all;
    for (const Recording::Graph* graph : graphs) all.push_back(graph->number);
    return all;
  };
  EXPECT_THAT(numbers(choose_graphs(recording, "")), testing::ElementsAre(3, 2, 4, 5));
  EXPECT_THAT(numbers(choose_graphs(recording, "7, 1,7")), testing::ElementsAre(7, 1));
  EXPECT_THAT(numbers(graphs_in_rotation(recording)), testing::ElementsAre(3, 2, 4, 5, 6, 7));
  recording.graphs[2].launches = 1'000'000;
  EXPECT_THAT(numbers(choose_graphs(recording, "")), testing::ElementsAre(3));
  EXPECT_THROW(choose_graphs(recording, "8"), UsageError);
  EXPECT_THROW(choose_one_graph(recording, "all"), UsageError);
}

}  // namespace
}  // namespace graphbench::test
