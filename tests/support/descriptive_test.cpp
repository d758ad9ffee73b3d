#include "support/descriptive.h"

#include <gtest/gtest.h>

namespace graphbench {
namespace {

TEST(Descriptive, KnownValues) {
  EXPECT_EQ(median({7}), 7);
  EXPECT_EQ(median({9, 1, 4}), 4);
  EXPECT_EQ(median({9, 1, 4, 2}), 3);
  EXPECT_DOUBLE_EQ(quantile({50, 10, 40, 20, 30}, 0.9), 46);
  EXPECT_EQ(quantile({2, 3, 1}, 1), 3);
  EXPECT_EQ(mean(std::vector{1.0, 2.0, 6.0}), 3);
  EXPECT_EQ(standard_deviation(std::vector{1.0, 3.0, 5.0}), 2);
}

}  // namespace
}  // namespace graphbench
