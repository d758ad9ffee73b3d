#include "bench/tap/site_sampler.h"

#include <gtest/gtest.h>

namespace graphbench::tap {
namespace {

TEST(SiteSampler, TakesTheStackOfARareWaitAmongManyOfTheSameDepth) {
  SiteSampler sampler;
  const auto wait_after = [&](std::uint64_t kernel) {
    sampler.count_if_due({.subject = kernel, .function = function_id("cuLaunchKernel")},
                         Call::kernel, nullptr);
    return sampler.count_if_due({.function = function_id("cuStreamSynchronize")}, Call::wait,
                                nullptr);
  };
  int stacks = 0;
  for (int step = 0; step < 10'000; ++step) stacks += wait_after(0x1000) > 0 ? 1 : 0;
  EXPECT_LT(stacks, 40);
  EXPECT_EQ(wait_after(0x2000), 1);
}

}  // namespace
}  // namespace graphbench::tap
