#include "bench/machine/cpu_load.h"

#include <gtest/gtest.h>

namespace graphbench {
namespace {

TEST(CpuLoad, IsWhatIsNeitherIdleNorOursNorRounding) {
  const CpuUse before{.total = 1000, .idle = 900, .own = 10, .resolution = 4};
  EXPECT_EQ(share_of_others(before, {.total = 1200, .idle = 926, .own = 30, .resolution = 4}),
            0.75);
  EXPECT_EQ(share_of_others(before, {.total = 1200, .idle = 900, .own = 210, .resolution = 4}), 0);
}

TEST(CpuLoad, IsUnknownIfTheKernelDoesNotCountOrOverAFewTicks) {
  const CpuUse counted{.total = 1000, .idle = 900};
  EXPECT_FALSE(share_of_others(counted, counted));
  EXPECT_FALSE(share_of_others({}, counted));
  EXPECT_FALSE(share_of_others(counted, {.total = 1030, .idle = 900, .resolution = 4}));
  EXPECT_FALSE(share_of_others(counted, {}));
}

}  // namespace
}  // namespace graphbench
