#include <gmock/gmock.h>

#include "analysis/report/run_text.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

TEST(Summary, ShowsTheXidOfAFailureOnceInAnySuite) {
  for (const char* name :
       {"Graph/RoundTrip/profiler:none", "Lifecycle/LateAttach/profiler:cupti-late"}) {
    Series series = with_failures(steady(name, 1000), 1);
    series.samples.front().failure.xids = "NVRM: Xid (PCI:0000:4f:00): 13\n";
    const std::string text = run_summary(our_run({series}));
    EXPECT_THAT(text, testing::HasSubstr("kernel log: NVRM: Xid (PCI:0000:4f:00): 13\n"));
    EXPECT_EQ(text.find("Xid"), text.rfind("Xid")) << text;
  }
}

TEST(Summary, LeadsWithEveryRealGraph) {
  const std::string text = run_summary(
      our_run({steady("Init/cuInit/profiler:none", 1e8),
               steady("Replay/LaunchCall/from:a/graph:1/profiler:none", 1000),
               with_counter(steady("Replay/LaunchCall/from:b/graph:1/profiler:none", 1000),
                            "adapted_nodes", 3)}));
  EXPECT_THAT(
      text, testing::ContainsRegex("^\nReal graphs.*from:a.*from:b.*Adapted[^\n]*: b\n.*Start-up"));
}

TEST(Summary, SaysThatACaseIsKnownToFailWhetherOrNotItDoes) {
  const Series passing = steady("Lifecycle/InvalidatedCapture/profiler:none", 1000);
  EXPECT_THAT(run_summary(our_run({passing})),
              testing::ContainsRegex("known to crash drivers 580.*passes here"));
  EXPECT_THAT(
      run_summary(our_run({with_failures(passing, 10)})),
      testing::ContainsRegex("known to crash drivers 580.*need not be a fault of the machine"));
}

TEST(Summary, MarksAMultipleThatNoiseMayExplain) {
  struct Example {
    double profiled_ns;
    int samples;
    double spread;
    std::string cell;
  };
  for (const auto& [profiled_ns, samples, spread, cell] :
       {Example{1100, 10, 0.01, "1.10x"}, Example{900, 10, 0.01, "0.900x"},
        Example{1100, 10, 0.2, "~1.10x"}, Example{900, 10, 0.2, "~0.900x"},
        Example{2000, 3, 0.01, "~2.00x"}, Example{500, 3, 0.01, "~0.500x"},
        Example{4000, 3, 0.01, "4.00x"}, Example{250, 3, 0.01, "0.250x"}}) {
    const Runs run =
        our_run({steady("Graph/Capture/profiler:none", 1000, samples, spread),
                 steady("Graph/Capture/profiler:cupti-kernel", profiled_ns, samples, spread)});
    EXPECT_THAT(run_summary(run), testing::HasSubstr(" " + cell + "\n"));
  }
}

}  // namespace
}  // namespace graphbench::test
