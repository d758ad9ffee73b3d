#include <csignal>

#include "analysis/formats/run_reader.h"
#include "support/strings.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Sweep : public RunTest {
 protected:
  static std::string scripted(const std::string& script) { return "--env=FAKE_SCRIPT=" + script; }

  /// Set-ups "--env=V=0" and so on. Those with an x in `pattern` have the script, and those with a
  /// u cannot load.
  static Arguments series(std::string_view pattern, const std::string& script) {
    Arguments flags;
    for (const char kind : pattern) {
      flags.push_back("--each=--env=V=" + std::to_string(flags.size()));
      if (kind != '.') flags.back() += " " + scripted(kind == 'u' ? "start=return:803" : script);
    }
    return flags;
  }

  [[nodiscard]] Arguments sweep_command(const Arguments& flags) const {
    return Arguments{kGraphbench,        "sweep",
                     kUseScriptedWorker, "--profilers=none",
                     "--format=json",    "--benchmark_out=" + scratch.path("out/")} +
           flags;
  }

  /// Keeps the answer, and returns the exit status.
  int sweep(const Arguments& flags) {
    finished = run_program(sweep_command(flags), variables(""));
    answer = Json::parse(finished.out, nullptr, false);
    return finished.status;
  }

  [[nodiscard]] std::vector<std::string> verdicts() const {
    std::vector<std::string> all;
    for (const Json& setup : answer.at("setups")) all.push_back(setup.at("verdict"));
    return all;
  }

  [[nodiscard]] std::string named_setup(const char* field) const {
    return answer.at(field).is_null() ? "none" : answer.at(field).get<std::string>().substr(6, 3);
  }

  [[nodiscard]] graphbench::Run file_of(std::size_t setup) const {
    return read_run_file(answer.at("setups").at(setup).at("file").get<std::string>());
  }

  Finished finished;
  Json answer;
};

TEST_F(Sweep, NamesTheFirstBadSetUpAndItsFilesGiveTheSameVerdict) {
  const std::string slower = scripted("Graph/B=return:120");
  EXPECT_EQ(sweep({"--each=", "--each", "--env=X=1", "--each=" + slower, "--each=" + slower}), 1);
  EXPECT_THAT(verdicts(), ElementsAre("base", "pass", "fail", "fail"));
  EXPECT_EQ(answer.at("first_bad"), slower);
  EXPECT_EQ(answer.at("setups").at(0).at("flags"), "");
  EXPECT_EQ(answer.at("monotonic"), true);
  EXPECT_EQ(file_of(3).fact(kComparisonsKey), "3");
  const Json& setups = answer.at("setups");
  const Finished again = run_program(
      {kGraphbench, "compare", "--format=json", setups[0].at("file"), setups[1].at("file")});
  EXPECT_EQ(Json::parse(again.out).at("reason"), setups[1].at("reason"));
  EXPECT_THAT(scratch.read("out/sweep.html"),
              AllOf(HasSubstr("the first bad set-up is " + slower), HasSubstr("Graph/B")));
}

TEST_F(Sweep, EveryRoundHasEverySetUp) {
  EXPECT_EQ(sweep(series("x.x", "Graph/A=return:100") +
                  Arguments{"--benchmark_filter=Graph/A", "--each=" + scripted("Graph/A=segv")}),
            1);
  const std::vector<int> clean = arrivals("exit");
  std::string order;
  for (const int pid : arrivals("Graph/A")) order += std::ranges::count(clean, pid) > 0 ? '.' : 'x';
  EXPECT_THAT(order, testing::MatchesRegex(R"((x\.\.\.|\.x\.\.|\.\.x\.|\.\.\.x){10})"));
}

TEST_F(Sweep, ACrashOrAHangIsAResultAndTheOthersGoOn) {
  EXPECT_EQ(sweep({"--each=", "--each=" + scripted("start=hang"),
                   "--each=" + scripted("start=segv"), "--each=", "--timeout=2"}),
            1);
  EXPECT_THAT(verdicts(), ElementsAre("base", "fail", "fail", "pass"));
  EXPECT_EQ(answer.at("monotonic"), false);
  EXPECT_EQ(file_of(3).count(Outcome::measured), 40);
}

TEST_F(Sweep, ADriverThatCannotLoadIsUntestableAndIsStartedOnce) {
  EXPECT_EQ(sweep(series("u.u.", "")), 0);
  EXPECT_THAT(verdicts(), ElementsAre("untestable", "base", "untestable", "pass"));
  EXPECT_EQ(named_setup("first_bad"), "none");
  EXPECT_EQ(arrivals("start").size(), 2 + 2 * 20);
  EXPECT_EQ(sweep(series(".u", "")), 3);
  EXPECT_EQ(sweep(series(".ux", "Graph/A=segv")), 1);
  EXPECT_THAT(finished.out, HasSubstr("may begin as early as --env=V=1"));
  EXPECT_EQ(sweep(series(".x", "start=return:100")), 4);
}

TEST_F(Sweep, TwoThatStartTogetherHaveFilesOfTheirOwn) {
  const Arguments in_scratch = {"env",
                                "--chdir=" + scratch.path(),
                                kGraphbench,
                                "sweep",
                                kUseScriptedWorker,
                                "--profilers=none",
                                "--budget=0",
                                "--each=",
                                "--each=--env=A=1"};
  Program first(in_scratch);
  EXPECT_NE(run_program(in_scratch).status, 2);
  EXPECT_NE(first.wait().status, 2);
  EXPECT_EQ(scratch.names().size(), 2);
}

TEST_F(Sweep, FlagsStayTextInEveryFormat) {
  const Arguments flags = {"--each=", "--each=--env='X=<b>|\x1b[31m\xff,\"'",
                           "--benchmark_filter=Graph/A"};
  for (const std::string format : {"table", "markdown", "junit", "csv", "json"}) {
    EXPECT_EQ(sweep(flags + Arguments{"--format=" + format}), 0) << finished.err;
    EXPECT_THAT(finished.out,
                AllOf(HasSubstr("X="), Not(HasSubstr("\x1b")), Not(HasSubstr("\xff"))));
    const bool is_markup = format == "markdown" || format == "junit";
    EXPECT_EQ(finished.out.find("<b>|") == std::string::npos, is_markup) << finished.out;
  }
  EXPECT_THAT(scratch.read("out/sweep.html"), HasSubstr("X=&lt;b&gt;"));
}

TEST_F(Sweep, ListsAreCombinedAndBadOnesAreRefusedBeforeMeasuring) {
  const std::string cupti = scratch.write("lib cupti.so", "");
  const std::map<Arguments, std::string> message_by_flags = {
      {{"--each="}, "two set-ups or more"},
      {{"--each=", "--each=--driver=/no/such"}, "--driver=/no/such: --driver"},
      {{"--each=", "--each=--timeout=1"}, "--timeout=1: "},
      {{"--driver=system,,system"}, "an entry is empty"},
      {{"--bisect", "--each=", "--each=", "--cupti=system," + cupti}, "one series"},
      {series(std::string(257, '.'), ""), "up to 256"}};
  for (const auto& [flags, message] : message_by_flags) {
    EXPECT_EQ(sweep(flags), 2);
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
  EXPECT_THAT(arrivals("start"), IsEmpty());
  EXPECT_EQ(
      sweep(series("..", "") + Arguments{"--cupti=system, " + cupti, "--benchmark_filter=Graph/A"}),
      0);
  EXPECT_EQ(answer.at("setups").at(3).at("flags"), "--env=V=1 --cupti=" + shell_quoted(cupti));
  EXPECT_THAT(file_of(3).fact(kSetupKey), HasSubstr(shell_quoted(cupti)));
}

TEST_F(Sweep, BisectionFindsASlowdownAroundUntestableSetUps) {
  EXPECT_EQ(sweep(series("u..u.xxxu", "Graph/B=return:115") + Arguments{"--bisect"}), 1);
  EXPECT_EQ(named_setup("first_bad"), "V=5") << finished.out;
  EXPECT_THAT(answer.at("boundaries").at(0).at("rows"), ElementsAre("Graph/B/profiler:none"));
  EXPECT_EQ(verdicts().front(), "untestable");
  EXPECT_EQ(verdicts().back(), "untestable");
}

TEST_F(Sweep, BisectionFindsAFixAndFaultsNoSetUpTwice) {
  EXPECT_EQ(
      sweep(series("xxxxx.......", "none=return:6") + Arguments{"--bisect", "--suite=lifecycle"}),
      0);
  EXPECT_EQ(named_setup("first_fixed"), "V=5") << finished.out;
  EXPECT_EQ(named_setup("first_bad"), "none");
  EXPECT_LE(arrivals("none").size() - arrivals("exit").size(), 4);
  EXPECT_EQ(file_of(4).count(Outcome::failed), 1);
  EXPECT_TRUE(answer.at("setups").at(1).at("file").is_null());
}

TEST_F(Sweep, AnInterruptedOrKilledBisectionResumesAndAFinishedOneStartsAgain) {
  Arguments flags =
      series(".....xxx", "Graph/A=segv") + Arguments{"--bisect", "--benchmark_filter=Graph/A"};
  ASSERT_EQ(sweep(flags), 1);
  const Json whole = answer;
  const std::size_t processes = arrivals("start").size();
  for (const int signal : {SIGINT, SIGKILL}) {
    scratch.write("arrivals", "");
    // The 24th process is one of a good set-up, whose script is the common one.
    Program program(sweep_command(flags), variables("start=hang@24"));
    ASSERT_TRUE(eventually([&] { return arrivals("start").size() == 24; }));
    ASSERT_EQ(kill(program.pid(), signal), 0);
    EXPECT_EQ(program.wait().status, signal == SIGINT ? 128 + SIGINT : -SIGKILL);

    EXPECT_EQ(sweep(flags + Arguments{"--benchmark_filter=Graph/B"}), 2);
    EXPECT_THAT(finished.err, HasSubstr("graphbench_filter was 'Graph/A'"));
    EXPECT_EQ(sweep(flags), 1);
    EXPECT_THAT(finished.err, HasSubstr("resuming the search after 13 steps"));
    EXPECT_EQ(arrivals("start").size(), processes + 1);
    EXPECT_EQ(answer.at("setups"), whole.at("setups"));
    EXPECT_TRUE(file_of(0).is_complete());
  }
}

}  // namespace
}  // namespace graphbench::test
