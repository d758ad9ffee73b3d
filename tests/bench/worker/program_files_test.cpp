// The files of a program's run: earlier results, the program itself, and a lack of room.
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class ProgramFiles : public UserProgramTest {
 protected:
  /// Runs graphbench with its temporary files in "tmp", after a line for the shell.
  [[nodiscard]] Finished after(const std::string& line, const Arguments& arguments) const {
    std::filesystem::create_directory(scratch.path("tmp"));
    return run_program(Arguments{"bash", "-c", line + R"( && exec "$@")", "bash"} + arguments,
                       {{"TMPDIR", scratch.path("tmp")}});
  }

  const Arguments kProgram = {kUseFakeDriver, "--", kGraphProgram, "start", "graph:1", "launch:2"};
};

TEST_F(ProgramFiles, AMistypedFilterOrAProgramWithNoCudaLeavesEarlierResults) {
  ASSERT_EQ(run(Arguments{"--profilers=none"} + kProgram).status, 0);
  const std::string good = scratch.read("results.json");
  EXPECT_EQ(run(Arguments{"--profilers=none", "--benchmark_filter=Mistyped"} + kProgram).status, 2);
  EXPECT_EQ(run({kUseFakeDriver, "--profilers=none", "--", "true"}).status, 4);
  EXPECT_EQ(run({kUseFakeDriver, "--", "no-such-program"}).status, 2);
  EXPECT_EQ(scratch.read("results.json"), good);
}

TEST_F(ProgramFiles, TheProgramAndItsInputsAreNeverTheOutput) {
  const std::string script = scratch.write("script.sh", "exit 0\n");
  const std::vector<Arguments> commands = {{"--benchmark_out=" + script},
                                           {"record", "--out=" + script},
                                           {"doctor", "--bundle=" + script}};
  for (const Arguments& command : commands) {
    for (const std::string& word : {script, "--config=" + script}) {
      const Finished finished = run_program(Arguments{kGraphbench} + command +
                                            Arguments{kUseFakeDriver, "--", "sh", word});
      EXPECT_EQ(finished.status, 2) << command[0];
      EXPECT_THAT(finished.err, HasSubstr("would replace the input"));
    }
  }
  EXPECT_EQ(scratch.read("script.sh"), "exit 0\n");
}

TEST_F(ProgramFiles, ALimitOnFileSizesIsNamedAndTheProgramIsNotBlamed) {
  const std::vector<Arguments> commands = {
      command({"--profilers=none"}) + kProgram,
      Arguments{kGraphbench, "record", "--out=" + scratch.path("model.json")} + kProgram,
      Arguments{kGraphbench, "doctor"} + kProgram,
      command({kUseScriptedWorker, "--benchmark_repetitions=20"}),
      {kGraphbench, "report", kStandardRun, "--out=" + scratch.path("page.html")}};
  for (const Arguments& each : commands) {
    const Finished finished = after("ulimit -f 16", each);
    EXPECT_EQ(finished.status, 2) << each[1] << finished.err;
    EXPECT_THAT(finished.err, HasSubstr("ulimit -f")) << each[1];
    EXPECT_THAT(finished.out + finished.err,
                AllOf(Not(HasSubstr("SIGXFSZ")), Not(HasSubstr("bypass"))));
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path("tmp")));
    EXPECT_THAT(scratch.names(), testing::Each(Not(testing::StartsWith("."))));
  }
}

TEST_F(ProgramFiles, AFullDiskIsNamedAndTheProgramIsNotBlamed) {
  const Finished finished =
      run(Arguments{"--profilers=none", "--env=LD_PRELOAD=" GRAPHBENCH_FAKES "/libfull_disk.so"} +
              kProgram,
          "", {{"ASAN_OPTIONS", "verify_asan_link_order=0"}});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("No space left on device"), HasSubstr("TMPDIR")));
  EXPECT_THAT(finished.out + finished.err, Not(HasSubstr("bypass")));
}

}  // namespace
}  // namespace graphbench::test
