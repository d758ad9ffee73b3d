#include <csignal>

#include "analysis/formats/run_reader.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Ab : public RunTest {
 protected:
  Finished ab(const Arguments& flags) {
    return run_program(Arguments{kGraphbench, "ab", kUseScriptedWorker, "--profilers=none",
                                 "--format=json", "--benchmark_out=" + scratch.path("r.json")} +
                           flags,
                       variables(""));
  }

  /// The number of samples of each row of a side.
  std::vector<std::size_t> counts(const std::string& side) {
    std::vector<std::size_t> all;
    for (const Series& series : read_run_file(scratch.path("r-" + side + ".json")).series) {
      all.push_back(series.samples.size());
    }
    return all;
  }

  /// Graph/B is 40% slower in both processes of the first two rounds.
  static std::string noisy_at_first() {
    return "--env=FAKE_SCRIPT=Graph/B=return:140@1;Graph/B=return:140@2;Graph/B=return:140@3;Graph/"
           "B=return:140@4";
  }
};

TEST_F(Ab, ASetUpAgainstItselfPassesWithNoExtraRounds) {
  const Finished finished = ab({"--a=", "--b", "", "--seed=3"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(counts("a"), ElementsAre(10, 10, 10, 10));
  EXPECT_EQ(counts("b"), counts("a"));
}

TEST_F(Ab, CatchesASlowerSideAndItsFilesGiveTheSameVerdict) {
  const Finished finished =
      ab({R"(--b=--env='FAKE_SCRIPT=Graph/B=return:120' --env NOTE="a b"\ c)"});
  EXPECT_EQ(finished.status, 1) << finished.err;
  const Json json = Json::parse(finished.out);
  EXPECT_EQ(json.at("benchmarks").at(0).at("name"), "Graph/B/profiler:none");
  EXPECT_EQ(json.at("differences").at(1).at("new"), "a b c");
  EXPECT_THAT(counts("b"), ElementsAre(10, 10, 15, 10));
  const Finished again = run_program({kGraphbench, "compare", "--format=json",
                                      scratch.path("r-a.json"), scratch.path("r-b.json")});
  EXPECT_EQ(Json::parse(again.out).at("reason"), json.at("reason"));
}

TEST_F(Ab, InterleavesTheSidesInEveryRound) {
  ab({"--benchmark_filter=Graph/A", "--b=--env=FAKE_SCRIPT=Graph/A=segv", "--seed=1"});
  const std::vector<int> clean = arrivals("exit");
  std::string order;
  for (const int pid : arrivals("Graph/A")) order += std::ranges::count(clean, pid) > 0 ? 'a' : 'b';
  EXPECT_THAT(order, AllOf(testing::MatchesRegex("(ab|ba){10}"), HasSubstr("aa")));
}

TEST_F(Ab, SpendsExtraRoundsOnlyOnUnsettledRowsAndWithinTheBudget) {
  EXPECT_EQ(ab({noisy_at_first(), "--strict"}).status, 0);
  EXPECT_THAT(counts("a"), ElementsAre(10, 10, testing::Gt(10), 10));
  EXPECT_EQ(counts("b"), counts("a"));
  scratch.write("arrivals", "");
  EXPECT_EQ(ab({noisy_at_first(), "--strict", "--budget=0"}).status, 3);
  EXPECT_THAT(counts("a"), ElementsAre(10, 10, 10, 10));
}

TEST_F(Ab, ASideThatHangsDoesNotEndTheOther) {
  EXPECT_EQ(ab({"--b=--env=FAKE_SCRIPT=start=hang", "--timeout=2"}).status, 1);
  EXPECT_THAT(counts("a"), ElementsAre(10, 10, 10, 10));
  EXPECT_THAT(counts("b"), ElementsAre(1, 1, 1, 1));
  EXPECT_TRUE(read_run_file(scratch.path("r-a.json")).is_complete());
  EXPECT_FALSE(read_run_file(scratch.path("r-b.json")).is_complete());
}

const char* const kInTurns = "--env=FAKE_SCRIPT=catalogue=return:2";

TEST_F(Ab, TheSidesTakeTurnsSliceBySlice) {
  ab({kInTurns, "--benchmark_filter=Graph", "--benchmark_repetitions=2", "--budget=0"});
  const std::vector<int> pids = arrivals("slice");
  ASSERT_EQ(pids.size(), 24);
  for (std::size_t i = 1; i < pids.size(); ++i) EXPECT_NE(pids[i], pids[i - 1]) << i;
  EXPECT_EQ(std::set(pids.begin(), pids.begin() + 12).size(), 2);
  EXPECT_THAT(read_run_file(scratch.path("r-b.json")).series[0].counter(kPairCounter),
              ElementsAre(1, 2));

  scratch.write("arrivals", "");
  ab({kInTurns, "--no-turns", "--benchmark_repetitions=1", "--budget=0"});
  EXPECT_THAT(arrivals("slice"), IsEmpty());
}

TEST_F(Ab, ASideThatCrashesOrHangsInItsTurnCostsTheOtherNothing) {
  for (const std::string fault : {"segv", "hang"}) {
    EXPECT_EQ(ab({kInTurns, "--b=--env=FAKE_SCRIPT='catalogue=return:2;Graph/B=" + fault + "'",
                  "--timeout=2", "--benchmark_repetitions=2", "--budget=0"})
                  .status,
              1);
    EXPECT_EQ(read_run_file(scratch.path("r-a.json")).count(Outcome::measured), 8);
    EXPECT_EQ(read_run_file(scratch.path("r-b.json")).count(Outcome::measured), 6);
  }
  EXPECT_THAT(arrivals("slice"), Not(IsEmpty()));
}

TEST_F(Ab, SidesThatCannotShareTheGpuRunOneAfterTheOther) {
  const Finished finished = ab({kInTurns + std::string(";turn=return:46@2")});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr("one after the other"));
  EXPECT_THAT(counts("b"), ElementsAre(10, 10, 10, 10));
  EXPECT_EQ(arrivals("turn").size(), 2);

  ab({"--a=" + (kInTurns + std::string(";turn=return:46")),
      "--b=" + (kInTurns + std::string(";turn=segv")), "--budget=0"});
  EXPECT_EQ(read_run_file(scratch.path("r-a.json")).count(Outcome::failed), 0);
  EXPECT_EQ(read_run_file(scratch.path("r-b.json")).count(Outcome::failed), 3);
}

TEST_F(Ab, InterruptedItCallsNothingMissing) {
  Program program({kGraphbench, "ab", kUseScriptedWorker, "--profilers=none",
                   "--benchmark_filter=Graph", "--benchmark_out=" + scratch.path("r.json")},
                  variables("Graph/B=hang@2"));
  ASSERT_TRUE(eventually([&] { return arrivals("Graph/B").size() == 2; }));
  ASSERT_EQ(kill(program.pid(), SIGINT), 0);
  const Finished finished = program.wait();
  EXPECT_EQ(finished.status, 128 + SIGINT);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("CANNOT JUDGE: the new run is incomplete"),
                                  Not(HasSubstr("missing"))));
}

TEST_F(Ab, ASidesFlagsAreQuotedAsInAShellAndNeverExpanded) {
  const std::map<std::string, std::string> value_by_text = {
      {R"("it's")", "it's"}, {R"('a\b "c"')", R"(a\b "c")"}, {R"("a\"b\\")", R"(a"b\)"},
      {R"(a\ \'b)", "a 'b"}, {"$HOME*;`x`", "$HOME*;`x`"},   {"''a\"\"\t\n", "a"},
      {R"(a\)", R"(a\)"}};
  for (const auto& [text, value] : value_by_text) {
    ab({"--benchmark_repetitions=1", "--budget=0", "--b=--env=X=" + text});
    EXPECT_EQ(read_run_file(scratch.path("r-b.json")).fact("env_X"), value) << text;
  }
}

TEST_F(Ab, ASideWithNoGpuIsExitFour) {
  const Finished finished = ab({"--b=--env=FAKE_SCRIPT=start=return:100"});
  EXPECT_EQ(finished.status, 4);
  EXPECT_THAT(finished.err, HasSubstr("side b: no GPU"));
}

TEST_F(Ab, RefusesBadUsageBeforeMeasuring) {
  const std::map<std::string, std::string> message_by_flag = {
      {"--b=--driver=/no/such", "--b: --driver"},
      {"--a=--timeout=1", "--a: "},
      {"--a=--env='X=1", "never closed"},
      {"--benchmark_filter=FirstStart", "cannot compare Init/FirstStart"},
      {"--benchmark_out=/no/such/x.json", "cannot write /no/such/x-a.json"},
      {"--budget=-1", "--budget"}};
  for (const auto& [flag, message] : message_by_flag) {
    const Finished finished = ab({flag});
    EXPECT_EQ(finished.status, 2) << flag;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
  EXPECT_THAT(arrivals("start"), IsEmpty());
  EXPECT_THAT(scratch.names(), ElementsAre("arrivals"));
}

}  // namespace
}  // namespace graphbench::test
