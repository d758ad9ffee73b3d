// The checks that vouch for each figure can fail.
#include <thread>

#include "bench/worker/work/branches.h"
#include "bench/worker/work/fork_join.h"
#include "bench/worker/work/latch.h"
#include "bench/worker/work/loops.h"
#include "bench/worker/work/node_chain.h"
#include "bench/worker/work/workload.h"
#include "model/failure.h"
#include "tests/gpu/needs_gpu.h"

namespace graphbench::worker {
namespace {

using GpuChecks = test::NeedsGpu;

auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<FailureError>(testing::HasSubstr(text));
}

TEST_F(GpuChecks, AMissedRunIsNoticed) {
  const Stream stream = make_stream();
  Workload work(make_topology("chain", 10), Workload::Kernels::checked);
  work.prove(instantiate(work.build()), stream);
  EXPECT_NO_THROW(work.verify());
  work.expect_run();
  EXPECT_THAT([&] { work.verify(); }, fails_with("counted 2 runs of node 0, not 3"));
}

TEST_F(GpuChecks, AWrongOrderIsNoticed) {
  const Stream stream = make_stream();
  Workload work(make_topology("chain", 3), Workload::Kernels::checked);
  for (const int node : {0, 2, 1}) launch(work.calls()[node], stream);
  work.expect_run();
  EXPECT_THAT([&] { work.verify(); }, fails_with("counted 1 starts out of dependency order"));
}

TEST_F(GpuChecks, OverlappingReplaysAreNoticed) {
  const Stream stream = make_stream();
  Workload work(make_topology("chain", 2), Workload::Kernels::checked);
  for (const int node : {0, 0, 1, 1}) launch(work.calls()[node], stream);
  work.expect_run();
  work.expect_run();
  EXPECT_THAT([&] { work.verify(); }, fails_with("out of dependency order"));
}

TEST_F(GpuChecks, AMissingEdgeIsNoticedInEveryShape) {
  const Stream stream = make_stream();
  for (const char* shape : {"parallel", "fan", "diamonds", "decoder", "children"}) {
    const Topology topology = make_topology(shape, 22);
    Workload work(topology, Workload::Kernels::checked);
    std::vector<KernelCall> swapped = work.calls();
    std::swap(swapped.back(), swapped[topology.parents.back().back()]);
    const Graph graph = make_graph();
    add_kernels(graph.get(), topology, swapped);
    work.prove(graph, stream);
    EXPECT_THAT([&] { work.verify(); }, fails_with("out of dependency order")) << shape;
  }
}

TEST_F(GpuChecks, AnUpdateThatHadNoEffectIsNoticed) {
  Workload work(make_topology("chain", 4), Workload::Kernels::checked);
  work.run(instantiate(work.build_tagged(0)), make_stream());
  work.expect_tags(4);
  EXPECT_THAT([&] { work.verify(); }, fails_with("counted 0 as the sum of the updated arguments"));
}

TEST_F(GpuChecks, AWrongTripCountOrAMissedStepIsNoticed) {
  const Stream stream = make_stream();
  const DeviceLoop loop(7, 3);
  std::vector<KernelCall> trip = loop.trip();
  loop.run_from_host(trip, stream);
  EXPECT_NO_THROW(loop.verify(1));
  EXPECT_THAT([&] { loop.verify(2); }, fails_with("counted 7 trips, not 14"));
  std::swap(trip[0], trip[1]);
  loop.run_from_host(trip, stream);
  EXPECT_THAT([&] { loop.verify(2); }, fails_with("7 trips with a step out of turn"));
}

TEST_F(GpuChecks, ABranchThatIsNotTakenIsNoticed) {
  if (!has_cuda(12080)) GTEST_SKIP() << "SWITCH needs CUDA 12.8";
  // No body has this number, so none runs.
  const Branches branches({.kind = Branches::Kind::switch_node, .value = 5, .bodies = 2});
  const unsigned launches = replay(instantiate(branches.build()), make_stream());
  EXPECT_THAT([&] { branches.verify(launches); }, fails_with("counted 0 runs of bodies"));
}

TEST_F(GpuChecks, ASkippedCopyOrMemsetIsNoticed) {
  const Stream stream = make_stream();
  for (const char* kind : {"memcpy", "memset"}) {
    NodeChain chain(kind, 5, true);
    const Graph graph = chain.build();
    Nodes nodes(7);
    std::size_t count = nodes.size();
    check(cudaGraphGetNodes(graph.get(), nodes.data(), &count), "cudaGraphGetNodes");
    const GraphExec exec = instantiate(graph);
    chain.prove(exec, stream);
    EXPECT_NO_THROW(chain.verify()) << kind;
    check(cudaGraphNodeSetEnabled(exec.get(), nodes[3], 0), "cudaGraphNodeSetEnabled");
    chain.prove(exec, stream);
    EXPECT_THAT([&] { chain.verify(); }, fails_with("nodes missed or out of order")) << kind;
  }
}

TEST_F(GpuChecks, AForkJoinThatDidNotRunIsNoticed) {
  const Stream stream = make_stream();
  for (const ForkJoin::Memory memory : {ForkJoin::Memory::pinned, ForkJoin::Memory::device}) {
    const ForkJoin work(2, memory);
    work.set_input(5, stream);
    replay(instantiate(capture(stream, [&] { work.enqueue(stream); })), stream);
    EXPECT_NO_THROW(work.check_output(5, stream));
    work.set_input(6, stream);
    EXPECT_THAT([&] { work.check_output(6, stream); }, fails_with("the output for input 6"));
  }
}

TEST_F(GpuChecks, TheLatchHidesTheHostAndGivesUpByItself) {
  const Stream stream = make_stream();
  Latch latch;
  Stopwatch watch(false);
  latch.time(watch, stream, [] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); });
  EXPECT_LT(watch.value_ns().value(), 100e6);
  EXPECT_THAT([&] { latch.time(watch, stream, [&] { synchronize(stream); }); },
              fails_with("timed out"));
}

}  // namespace
}  // namespace graphbench::worker
