#include "analysis/statistics/failure_rate.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

TEST(FailureRate, HasTheExactBoundsAtBothEnds) {
  EXPECT_NEAR(failure_rate(steady("A", 1, 20)).high, 1 - std::pow(0.025, 1.0 / 20), 1e-9);
  const FailureRate always = failure_rate(with_failures(steady("A", 1, 3), 3));
  EXPECT_NEAR(always.low, std::cbrt(0.025), 1e-9);
  EXPECT_EQ(always.high, 1);
}

TEST(FailureRate, ASkipIsNoTrialAndABoundIsNeverRoundedToZero) {
  EXPECT_EQ(rate_text(failure_rate(skipped("A"))), "0 of 0 failed (0-100%)");
  EXPECT_EQ(rate_text(failure_rate(steady("A", 1, 100'000))), "0 of 100000 failed (0-0.01%)");
}

TEST(FailureRate, TimesUnderNcuAndTheSanitizerAreNeverGated) {
  for (const std::string state : {"ncu", "sanitizer", "nsys-node"}) {
    const std::string name = "Graph/A/profiler:" + state;
    EXPECT_EQ(compare(our_run({steady(name, 1e6)}), our_run({steady(name, 1e10)}), {}).gate,
              state == "nsys-node" ? Gate::fail : Gate::pass);
  }
}

}  // namespace
}  // namespace graphbench::test
