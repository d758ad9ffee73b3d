#include <gmock/gmock.h>

#include "support/display.h"

namespace graphbench {
namespace {

using testing::HasSubstr;

TEST(SplitTables, RepeatOnlyTheNamesThatHaveAFigure) {
  const std::vector<Cells> grid = {
      {"Row", "first", "second"}, {"a", "1.00 us", "2.00 us"}, {"b", "3.00 us", ""}};
  EXPECT_EQ(split_table(grid, 23),
            "  Row    first   second\n"
            "  a    1.00 us  2.00 us\n"
            "  b    3.00 us\n");
  EXPECT_EQ(split_table(grid, 22),
            "  Row    first\n"
            "  a    1.00 us\n"
            "  b    3.00 us\n"
            "\n"
            "  Row   second\n"
            "  a    2.00 us\n");
}

TEST(SplitTables, KeepEveryFigureWithinEveryWidth) {
  std::vector<Cells> grid = {{"Benchmark"}, {std::string(56, 'n')}};
  for (int column = 10; column < 40; ++column) {
    grid[0].push_back(std::to_string(column));
    grid[1].push_back("+" + std::to_string(column) + ".5%");
  }
  for (std::size_t width = 60; width <= 200; ++width) {
    const std::string text = split_table(grid, width);
    EXPECT_TRUE(fits_width(text, width)) << text;
    for (const std::string& cell : grid[1]) EXPECT_THAT(text, HasSubstr(cell));
  }
}

}  // namespace
}  // namespace graphbench
