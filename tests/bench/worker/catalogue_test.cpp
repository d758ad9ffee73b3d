// The real worker's listing, and the page that describes it.
#include <regex>
#include <set>

#include "analysis/input/text_file.h"
#include "analysis/names.h"
#include "analysis/text.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

std::vector<std::string> listing(const std::string& suite) {
  return split(
      trimmed(run_program({kGraphbench, "--benchmark_list_tests", "--suite=" + suite}).out), '\n');
}

std::set<std::string> listed_cases(const std::string& suite) {
  std::set<std::string> cases;
  for (const std::string& name : listing(suite)) cases.emplace(case_of(name));
  return cases;
}

std::string page() {
  return read_text_file(GRAPHBENCH_SOURCE "/docs/benchmarks.md");
}

/// The cases that begin a row of one of the page's tables, with `mark` after them.
std::set<std::string> described_cases(const std::string& mark) {
  const std::regex row(R"(^\| `(\w+/\w+)` )" + mark);
  std::set<std::string> cases;
  for (const std::string& line : split(page(), '\n')) {
    if (std::smatch match; std::regex_search(line, match, row)) cases.insert(match[1]);
  }
  return cases;
}

TEST(Catalogue, NamesAreUniqueAndOfTheAgreedForm) {
  const std::vector<std::string> names = listing("full");
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
  EXPECT_THAT(names, testing::Each(testing::MatchesRegex(
                         "[A-Za-z]+/[A-Za-z]+(/[a-z]+:[-a-z0-9]+)*/profiler:[-a-z]+")));
  EXPECT_THAT(listing("standard"),
              testing::IsSupersetOf(
                  {"Init/FirstStart/profiler:none", "Init/ProfilerAttach/profiler:cupti-kernel",
                   "Graph/LaunchCall/shape:chain/nodes:100/profiler:cupti-stopped",
                   "Conditional/While/trips:100/profiler:cupti-finalized"}));
}

TEST(Catalogue, ThePageDescribesEveryCaseAndNoOther) {
  EXPECT_EQ(described_cases(""), listed_cases("full"));
  EXPECT_EQ(described_cases("●"), listed_cases("standard"));
}

TEST(Catalogue, ThePageNamesEveryAxisAndEveryValueThatIsAWord) {
  std::set<std::string> words;
  for (const std::string& name : listing("full")) {
    for (const std::string& axis : split(without_state(name).substr(case_of(name).size()), '/')) {
      for (const std::string& word : split(axis, ':')) {
        if (word.find_first_not_of("0123456789") != std::string::npos) words.insert(word);
      }
    }
    words.emplace(profiler_state(name));
  }
  const std::string text = page();
  for (const std::string& word : words) {
    EXPECT_NE(text.find('`' + word + '`'), std::string::npos) << word;
  }
}

}  // namespace
}  // namespace graphbench::test
