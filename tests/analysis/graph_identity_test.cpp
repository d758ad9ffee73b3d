// Graphs are known by their content: within a process, and between runs.
#include <gmock/gmock.h>

#include <span>

#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "analysis/trends/digest.h"
#include "model/program.h"
#include "tests/harness/runs.h"
#include "tests/harness/scratch.h"
#include "tests/harness/traces.h"

namespace graphbench::test {
namespace {

using Chain = std::vector<std::pair<int, int>>;

std::vector<std::uint64_t> builds_of(MadeUpTrace& made) {
  std::vector<std::uint64_t> counts;
  for (const trace::GraphSummary& graph : made.finish().graphs)
    counts.push_back(graph.instantiate.count());
  return counts;
}

TEST(Rebuilds, AreOneGraphWhetherOrNotTheOldOnesAreDestroyed) {
  for (const bool destroys : {true, false}) {
    MadeUpTrace made;
    for (std::uint64_t handle = 1; handle <= 10'000; ++handle) {
      made.build(handle);
      made.call("cuGraphLaunch", {.subject = handle});
      if (destroys) made.call("cuGraphExecDestroy", {.subject = handle});
    }
    EXPECT_THAT(builds_of(made), testing::ElementsAre(10'000));
  }
}

TEST(Rebuilds, EqualGraphsThatAreInUseTogetherStayApart) {
  MadeUpTrace made;
  for (int graph = 1; graph <= 3; ++graph) made.build(graph);
  made.run("123");
  made.build(4);
  made.call("cuGraphExecDestroy", {.subject = 2});
  made.run("143");
  EXPECT_THAT(builds_of(made), testing::ElementsAre(1, 2, 1));
}

TEST(Rebuilds, AFailedUpdateIsCountedAndNotTimed) {
  MadeUpTrace made;
  made.build(1);
  made.call("cuGraphExecUpdate", {.subject = 1, .result = 910});
  const trace::GraphSummary graph = made.finish().graphs.at(0);
  EXPECT_EQ(std::pair(graph.failed_updates, graph.update.count()), std::pair(1UL, 0UL));
}

/// Batches of one model have the same kernels, in other grids.
Chain model(int batch, int kernels = 24) {
  Chain chain;
  for (int kernel = 0; kernel < kernels; ++kernel) chain.emplace_back(kernel % 6, batch);
  return chain;
}

/// A graph's launch call takes as many microseconds as its batch is large.
Runs program_with(const std::vector<Chain>& graphs, bool has_fingerprints = true) {
  std::vector<Series> rows;
  for (const Chain& chain : graphs) {
    for (const char* which : {kInstantiateCase, kLaunchCallCase}) {
      Series row = program_row(which, "none", {{kGraphAxis, std::to_string(1 + rows.size() / 2)}});
      row.samples = steady("", 1000.0 * chain.front().second).samples;
      if (has_fingerprints) row.graph = {fingerprint_of_chain(chain), "a model"};
      rows.push_back(row);
    }
  }
  const Runs run = our_run(rows, {{kCommandKey, "prog"}});
  return rows.empty() ? run : parse_run(JsonWriter({}).write(run));
}

TEST(GraphPairing, SwappedCapturesAndOneMoreKernelAreNoChange) {
  const Runs base = program_with({model(1), model(8), model(64), model(512)});
  for (const int kernels : {24, 25}) {
    const Runs next = program_with(
        {model(512, kernels), model(64, kernels), model(1, kernels), model(8, kernels)});
    const Comparison comparison = compare(base, next, {});
    EXPECT_THAT(comparison.rows,
                testing::Each(testing::Field(&RowComparison::ratio,
                                             testing::Optional(testing::DoubleNear(1, 1e-6)))));
    EXPECT_EQ(compare(pool_runs({base, next}), base, {}).gate, Gate::pass);
  }
}

TEST(GraphPairing, AHistoryPairsGraphsThatItsFirstRunLacks) {
  const Scratch scratch;
  const std::vector<std::vector<Chain>> runs = {
      {}, {model(8), model(512)}, {model(512), model(8)}, {model(8), model(512)}};
  for (std::size_t run = 0; run < runs.size(); ++run) {
    Runs results = program_with(runs[run]);
    results.series.push_back(steady("Program/Total/profiler:none", 1e9 + static_cast<double>(run)));
    scratch.write(std::to_string(run) + ".json", JsonWriter({}).write(results));
  }
  const Digests digests = read_digests(scratch.path(), {});
  ASSERT_EQ(digests.runs.size(), runs.size());
  for (const RunDigest& digest : std::span(digests.runs).subspan(1))
    EXPECT_NEAR(digest.rows.at("Program/LaunchCall/graph:1/profiler:none").time.median, 8000, 400);
}

TEST(GraphPairing, TheGraphThatHasGoneIsTheOneThatIsMissing) {
  const Comparison comparison =
      compare(program_with({model(512), model(8)}), program_with({model(8)}), {});
  EXPECT_EQ(row_named(comparison, "Program/LaunchCall/graph:1/profiler:none").judgement.verdict,
            Verdict::missing);
  EXPECT_EQ(row_named(comparison, "Program/LaunchCall/graph:2/profiler:none").judgement.verdict,
            Verdict::unchanged);
}

TEST(GraphPairing, AFileWithNoFingerprintsIsPairedByNumber) {
  const Runs earlier = program_with({model(1), model(8)}, false);
  EXPECT_EQ(compare(earlier, program_with({model(1), model(8)}), {}).gate, Gate::pass);
  EXPECT_EQ(compare(earlier, program_with({model(1), model(64)}), {}).gate, Gate::fail);

  Runs rebuilding = program_with({model(1)});
  rebuilding.series[0].samples[0].iterations = 2;
  const Comparison comparison = compare(earlier, rebuilding, {});
  EXPECT_THAT(comparison.rows, testing::IsEmpty());
  EXPECT_THAT(comparison.warnings, testing::Contains(testing::HasSubstr("only as graph:all")));
}

}  // namespace
}  // namespace graphbench::test
