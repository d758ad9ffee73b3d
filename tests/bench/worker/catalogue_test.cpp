// The real worker's listing, and the pages that describe it.

#include <set>

#include "analysis/formats/text_file.h"
#include "bench/protocol/events.h"
#include "bench/schedule/scheduler.h"
#include "bench/schedule/selection.h"
#include "support/pattern.h"
#include "support/strings.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

using Names = std::vector<std::string>;

std::vector<std::string> listing(const std::string& suite) {
  const Finished finished =
      run_program({kGraphbench, "--benchmark_list_tests", "--profilers=all", "--suite=" + suite});
  EXPECT_THAT(finished.out, HasSubstr("/profiler:none\n")) << finished.err;
  return split(trimmed(finished.out), '\n');
}

std::vector<std::string> all_names() {
  return listing("full") + listing("lifecycle");
}

std::vector<protocol::Row> catalogue_rows() {
  const Finished finished =
      run_program({"/bin/sh", "-c", R"("$0" --supervised --catalogue 3>&1)", kWorker});
  for (const std::string& line : split(trimmed(finished.out), '\n')) {
    const protocol::Event event = protocol::decode(line);
    if (const auto* catalogue = std::get_if<protocol::Catalogue>(&event)) return catalogue->rows;
  }
  return {};
}

/// The rows of each process of a round, in their order.
std::vector<Names> processes_of(const std::string& suite) {
  std::vector<Names> processes;
  for (const runner::Job& job :
       runner::make_jobs(runner::select_rows(catalogue_rows(), {.suite = suite}))) {
    std::ranges::transform(job.rows, std::back_inserter(processes.emplace_back()),
                           &protocol::Row::name);
  }
  return processes;
}

std::set<std::string> cases_of(const std::vector<std::string>& names) {
  std::set<std::string> cases;
  for (const std::string& name : names) cases.emplace(plain_metric(name).case_name);
  return cases;
}

std::string pages() {
  std::string text;
  for (const std::string name : {"benchmarks", "profilers", "replay"}) {
    text += read_text_file(GRAPHBENCH_SOURCE "/docs/" + name + ".md");
  }
  return text;
}

/// The cases that begin a row of one of the pages' tables, with `mark` after them.
std::set<std::string> described_cases(const std::string& mark) {
  const Pattern row(R"(^\| `([[:alnum:]]+/[[:alnum:]]+)` )" + mark);
  std::set<std::string> cases;
  for (const std::string& line : split(pages(), '\n')) {
    if (const Pattern::Match match = row.find(line); !match.empty()) cases.emplace(match[1]);
  }
  return cases;
}

TEST(Catalogue, NamesAreUniqueAndOfTheAgreedForm) {
  const std::vector<std::string> names = all_names();
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
  EXPECT_THAT(names, testing::Each(testing::MatchesRegex(
                         "[A-Za-z]+/[A-Za-z]+(/[a-z]+:[-a-z0-9]+)*/profiler:[-a-z]+")));
  EXPECT_THAT(listing("standard"),
              testing::IsSupersetOf(
                  {"Init/FirstStart/profiler:none", "Init/ProfilerAttach/profiler:cupti-kernel",
                   "Graph/LaunchCall/shape:chain/nodes:100/profiler:cupti-stopped",
                   "Conditional/While/trips:100/profiler:cupti-finalized",
                   "Replay/LaunchCall/from:llama/graph:1/profiler:none",
                   "Replay/RoundTrip/from:resnet50/graph:1/profiler:cupti-kernel"}));
}

// Otherwise a stored baseline and a new run would not be judged alike.
TEST(Catalogue, EveryRowDeclaresTheMetricThatItsNameHadInReleaseOne) {
  const Pattern is_since_release_one(
      "^(Replay/|Graph/LeftBytes|Lifecycle/(InvalidatedCapture|DisabledMemset))");
  const std::vector<protocol::Row> rows = catalogue_rows();
  for (const protocol::Row& row : rows) {
    if (is_since_release_one.is_in(row.name)) continue;
    ASSERT_EQ(row.metric, release_one_metric(row.name)) << row.name;
  }
  EXPECT_EQ(rows.size(), all_names().size());
}

TEST(Catalogue, TheStandardRowsHaveTheSameProcessesInTheFullSuite) {
  const auto steady_processes = [](const std::string& suite) {
    std::vector<Names> processes = processes_of(suite);
    std::erase_if(processes, [](const Names& names) { return names[0].starts_with("Init/"); });
    return processes;
  };
  EXPECT_THAT(steady_processes("full"), testing::IsSupersetOf(steady_processes("standard")));
}

TEST(Catalogue, NoInstantiationFollowsAFarLargerGraph) {
  const Pattern is_huge("nodes:10000/|graphs:500/|Conditional/Switch/.*count:100/");
  int checked = 0;
  for (const Names& names : processes_of("full")) {
    bool has_run_huge = false;
    for (const std::string& name : names) {
      has_run_huge = has_run_huge || is_huge.is_in(name);
      if (is_huge.is_in(name) || name.find("nstantiate/") == std::string::npos) continue;
      EXPECT_FALSE(has_run_huge) << name;
      ++checked;
    }
  }
  EXPECT_GT(checked, 0);
}

TEST(Catalogue, ALargeInstantiationWithNoProfilerHasAProcessOfItsOwn) {
  const Pattern is_large("nstantiate/.*(nodes:[0-9]{4}|from:llama).*/profiler:none");
  int checked = 0;
  for (const Names& names : processes_of("full")) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return is_large.is_in(name); }))
      continue;
    EXPECT_THAT(names, testing::SizeIs(1));
    ++checked;
  }
  EXPECT_GT(checked, 15);
}

TEST(Catalogue, RowsOfTheFullSuiteTakeTurnsUnlessTheirCasesLeaveSomethingBehind) {
  Names in_turns;
  for (const protocol::Row& row : catalogue_rows()) {
    if (row.takes_turns) in_turns.push_back(without_state(row.name));
  }
  EXPECT_THAT(in_turns, AllOf(testing::IsSupersetOf({"Graph/Instantiate/shape:chain/nodes:10000",
                                                     "Graph/Instantiate/shape:fan/nodes:100",
                                                     "Conditional/Instantiate/kind:if/count:10"}),
                              testing::Each(Not(HasSubstr("Node/Instantiate")))));
}

TEST(Catalogue, WhatCanFaultAGpuIsInTheLifecycleSuiteAlone) {
  EXPECT_THAT(listing("full"), testing::Each(Not(HasSubstr("Lifecycle/"))));
  const std::string by_default =
      run_program({kGraphbench, "--benchmark_list_tests", "--suite=lifecycle"}).out;
  EXPECT_THAT(
      by_default,
      AllOf(HasSubstr("Lifecycle/ConditionalAfterProfile/profiler:cupti-finalized\n"),
            HasSubstr("Lifecycle/LateAttach/profiler:cupti-late\n"), Not(HasSubstr("nsys"))));
}

TEST(Catalogue, ThePagesDescribeEveryCaseAndNoOther) {
  std::set<std::string> cases = cases_of(all_names());
  cases.insert("Replay/FirstInstantiate");  // only --replay has it
  EXPECT_EQ(described_cases(""), cases);
  EXPECT_EQ(described_cases("●"), cases_of(listing("standard")));
}

TEST(Catalogue, ThePagesNameEveryAxisAndEveryValueThatIsAWord) {
  std::set<std::string> words;
  for (const std::string& name : all_names()) {
    const Metric metric = release_one_metric(name);
    for (const auto& [key, value] : metric.axes) {
      words.insert(key);
      if (value.find_first_not_of("0123456789") != std::string::npos) words.insert(value);
    }
    words.insert(metric.profiler);
  }
  const std::string text = pages();
  for (const std::string& word : words) {
    EXPECT_NE(text.find('`' + word + '`'), std::string::npos) << word;
  }
}

}  // namespace
}  // namespace graphbench::test
