#include "bench/control/control.h"

#include <gtest/gtest.h>

namespace graphbench {
namespace {

TEST(Control, ItsLoopHasTheSamePlaceInALineOfCodeInEveryBuild) {
  // Read at run time, since the compiler may assume the answer.
  void (*volatile function)(ControlTable&) = mix_table;
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(function) % kCodeLine, 0);
}

}  // namespace
}  // namespace graphbench
