#include "model/proof.h"

#include <gtest/gtest.h>

namespace graphbench {
namespace {

std::optional<std::string> with_kernels(double records, double dropped = 0) {
  return find_shortfall({{"expected_kernel_records", 1000},
                         {"kernel_records", records},
                         {"dropped_records", dropped}});
}

TEST(Proof, AProfilerThatMissedTheGraphsIsNotTracing) {
  EXPECT_EQ(with_kernels(1), "gave 1 kernel records and dropped 0, where 1000 were expected");
  EXPECT_TRUE(with_kernels(0, 1000));
  EXPECT_TRUE(find_shortfall({{"expected_graph_records", 3}, {"kernel_records", 300}}));
}

TEST(Proof, LostOrExtraRecordsAreNoFailure) {
  EXPECT_FALSE(with_kernels(990));
  EXPECT_FALSE(with_kernels(100, 900));
  EXPECT_FALSE(with_kernels(5000));
  EXPECT_FALSE(find_shortfall({{"expected_graph_records", 0}}));
}

}  // namespace
}  // namespace graphbench
