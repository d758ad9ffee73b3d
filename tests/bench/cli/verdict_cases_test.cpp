#include "analysis/formats/text_file.h"
#include "support/strings.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

TEST(VerdictCases, EachHasItsRightStatus) {
  const std::string folder = GRAPHBENCH_SOURCE "/tests/data/verdicts/";
  const std::vector<std::string> lines = split(trimmed(read_text_file(folder + "cases.tsv")), '\n');
  ASSERT_EQ(lines.size(), 19);
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = split(lines[line], '\t');
    Arguments arguments = {kGraphbench};
    for (const std::string& word : split(cells.at(0), ' '))
      arguments.push_back(arguments.size() == 1 ? word : folder + word);
    const Finished finished = run_program(arguments);
    EXPECT_THAT(split(cells.at(1), ' '), Contains(std::to_string(finished.status)))
        << lines[line] << '\n'
        << finished.out;
    EXPECT_THAT(finished.out, HasSubstr(cells.at(2)));
  }
}

}  // namespace
}  // namespace graphbench::test
