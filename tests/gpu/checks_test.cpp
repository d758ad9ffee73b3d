// The checks that vouch for each figure can fail.
#include <thread>

#include "bench/worker/failure.h"
#include "bench/worker/latch.h"
#include "bench/worker/loops.h"
#include "bench/worker/workload.h"
#include "tests/gpu/needs_gpu.h"

namespace graphbench::worker {
namespace {

using GpuChecks = test::NeedsGpu;

auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<Failure>(testing::HasSubstr(text));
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

TEST_F(GpuChecks, AWrongTripCountIsNoticed) {
  const DeviceLoop loop(7);
  loop.run_from_host(make_stream());
  EXPECT_NO_THROW(loop.verify(1));
  EXPECT_THAT([&] { loop.verify(2); }, fails_with("counted 7 trips, not 14"));
}

TEST_F(GpuChecks, TheLatchHidesTheHostAndGivesUpByItself) {
  const Stream stream = make_stream();
  Latch latch;
  const auto dawdle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); };
  EXPECT_LT(latch.time(stream, dawdle), 100e6);
  EXPECT_THAT([&] { latch.time(stream, [&] { synchronize(stream); }); }, fails_with("timed out"));
}

}  // namespace
}  // namespace graphbench::worker
