// The commands that judge, on a user's program.
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class ProgramGate : public UserProgramTest {
 protected:
  /// Only these rows are steady enough on a busy machine.
  const Arguments kFlags = {kUseFakeDriver, "--profilers=none", "--benchmark_repetitions=6",
                            "--benchmark_filter=LaunchCall"};
  const Arguments kCommand = {"--", kGraphProgram, "start", "graph:1", "launch:9"};

  [[nodiscard]] Finished graphbench(const Arguments& arguments,
                                    const std::string& script = "") const {
    return run_program(Arguments{kGraphbench} + arguments, variables(script));
  }
};

TEST_F(ProgramGate, AbFindsASlowerLaunch) {
  const Finished finished =
      graphbench(Arguments{"ab", "--a=", "--b=--env=FAKE_SCRIPT=cuGraphLaunch=sleep:50",
                           "--budget=0", "--benchmark_out=" + scratch.path("ab.json")} +
                 kFlags + kCommand);
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("Program/LaunchCall/graph:1/profiler:none"));
}

TEST_F(ProgramGate, ASweepAndABisectionFindWhereAProgramBeginsToCrash) {
  const std::string crashing = "--env=FAKE_SCRIPT=cuGraphLaunch=segv";
  const Arguments sweep = {"sweep",
                           "--each=",
                           "--each=--env=X=1",
                           "--each=--env=FAKE_SCRIPT=cuInit=return:803",
                           "--each=" + crashing,
                           "--each=--env=X=2 " + crashing,
                           "--format=json",
                           "--budget=0",
                           "--benchmark_out=" + scratch.path()};
  for (const Arguments& way : {Arguments{}, Arguments{"--bisect"}}) {
    const Finished finished =
        graphbench(sweep + way + kFlags + Arguments{"--benchmark_filter=FirstRun"} + kCommand);
    EXPECT_EQ(finished.status, 1) << finished.err;
    const Json answer = Json::parse(finished.out);
    EXPECT_EQ(answer.at("first_bad"), crashing) << finished.out;
    EXPECT_EQ(answer.at("setups").at(2).at("verdict"), "untestable");
  }
}

TEST_F(ProgramGate, CiChecksAProgramAndItsFileServesEveryCommand) {
  const Arguments folders = {"--baselines=" + scratch.path("base"), "--out=" + scratch.path("out")};
  const Arguments check =
      Arguments{"ci", "check", "--budget=0"} + folders + Arguments{"--"} + kFlags + kCommand;
  EXPECT_EQ(graphbench(check).status, 3);
  EXPECT_EQ(graphbench(Arguments{"ci", "accept"} + folders).status, 0);
  const Finished slower = graphbench(check, "cuGraphLaunch=sleep:50");
  EXPECT_EQ(slower.status, 1) << slower.out;

  const std::string file = std::filesystem::directory_iterator(scratch.path("base"))->path();
  EXPECT_EQ(graphbench({"compare", file, file}).status, 0);
  EXPECT_EQ(graphbench({"report", file, "--out=" + scratch.path("page.html")}).status, 0);
  EXPECT_THAT(scratch.read("page.html"), HasSubstr("0 of 6 failed"));
  for (const char* name : {"1", "2", "3"})
    scratch.write("runs/" + std::string(name) + ".json", *read_system_file(file));
  for (const char* command : {"history", "fleet"})
    EXPECT_THAT(graphbench({command, scratch.path("runs")}).status, testing::AnyOf(0, 3))
        << command;
}

}  // namespace
}  // namespace graphbench::test
