// No file and no log holds a credential, and a published file holds little of a command.
#include "support/posix.h"
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class Secrets : public UserProgramTest {
 protected:
  /// Prints its credentials, and a line of its own.
  [[nodiscard]] static Arguments talkative(const std::string& secret, const std::string& status) {
    return {kUseFakeDriver,
            "--env=HF_TOKEN=" + secret + "-one",
            "--",
            "sh",
            "-c",
            R"("$0" start graph:1 launch:9; echo "$HF_TOKEN ${1#*=} $2 $WANDB_API_KEY" >&2
               printf 'own%s\n' -output >&2; exit )" +
                status,
            kGraphProgram,
            "--api-key=" + secret + "-two",
            "s3://me:" + secret + "-three@bucket/private-model"};
  }

  /// What it prints is kept in a file, like a job's log.
  int graphbench(const Arguments& arguments, const std::string& script = "") {
    Environment environment = variables(script);
    environment.insert(
        {{"GITHUB_STEP_SUMMARY", scratch.path("step.md")}, {"WANDB_API_KEY", "hunter2-inherited"}});
    const Finished finished = run_program(Arguments{kGraphbench} + arguments, environment);
    scratch.write("log", scratch.read("log") + finished.out + finished.err);
    return finished.status;
  }

  int ci(const Arguments& action, const Arguments& program = {}) {
    const Arguments folders = {"--baselines=" + scratch.path("base"),
                               "--out=" + scratch.path("out"), "--budget=0"};
    const Arguments flags = {"--", "--profilers=none", "--benchmark_repetitions=5",
                             "--benchmark_filter=LaunchCall"};
    return graphbench(
        Arguments{"ci"} + action + folders + (program.empty() ? program : flags + program),
        "cuGraphLaunch=sleep:2");
  }

  /// The names of the files that have the text, in their names or in themselves.
  [[nodiscard]] std::set<std::string> files_with(const std::string& text) const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
      const std::string name = entry.path().filename();
      if (entry.is_regular_file() &&
          (name + read_system_file(entry).value_or("")).find(text) != std::string::npos)
        names.insert(name);
    }
    return names;
  }
};

TEST_F(Secrets, ACheckThatFailsLeavesNoneAndPublishesNoCommandOrOutput) {
  EXPECT_EQ(ci({"check"}, talkative("hunter2", "1")), 1);
  EXPECT_EQ(ci({"accept", "--force"}), 0);
  ci({"check"}, talkative("hunter2", "1"));
  EXPECT_THAT(files_with("hunter2"), IsEmpty());
  EXPECT_THAT(files_with("own-output"), ElementsAre("log", "run.json"));
  EXPECT_THAT(files_with("private-model"), testing::IsSubsetOf({"log", "run.json"}));
  EXPECT_THAT(scratch.read("out/run.json"), HasSubstr("*** *** s3://me:***@bucket"));
  EXPECT_THAT(scratch.read("out/report.html"), HasSubstr("sh # "));
}

TEST_F(Secrets, ARotatedTokenIsTheSameWorkloadAndNoDifference) {
  EXPECT_EQ(ci({"check"}, talkative("hunter2", "0")), 3);
  ASSERT_EQ(ci({"accept"}), 0);
  ci({"check"}, talkative("rotated", "0"));
  EXPECT_THAT(scratch.read("out/summary.md"),
              AllOf(Not(HasSubstr("NO COMPARISON")), Not(HasSubstr("other --env")),
                    Not(HasSubstr("graphbench_command")), Not(HasSubstr("HF_TOKEN"))));
  EXPECT_THAT(scratch.read("log"), Not(HasSubstr("What differs")));
}

TEST_F(Secrets, NoOtherCommandWritesOne) {
  const Arguments brief = {"--profilers=none", "--benchmark_repetitions=1"};
  const Arguments program = talkative("hunter2", "1");
  const std::string out = "--benchmark_out=" + scratch.path();
  const std::vector<Arguments> commands = {
      {"doctor", "--bundle=" + scratch.path("bundle.md")},
      {"record", "--out=" + scratch.path("model.json")},
      Arguments{out + "run.csv", "--benchmark_out_format=csv"} + brief,
      Arguments{out + "run.json", "--benchmark_context=upload_token=hunter2-four"} + brief,
      Arguments{"ab", "--a=", "--b=--env=MY_SECRET=hunter2-five", out + "ab.json", "--budget=0"} +
          brief,
      Arguments{"sweep", "--each=", "--each=--env=PASSWORD=hunter2-six", out + "sweep/",
                "--budget=0"} +
          brief};
  for (const Arguments& command : commands)
    EXPECT_THAT(graphbench(command + program), testing::AnyOf(1, 3)) << scratch.read("log");
  EXPECT_EQ(graphbench({"--no-such-password=hunter2"}), 2);
  EXPECT_THAT(files_with("hunter2"), IsEmpty());
  EXPECT_THAT(scratch.read("bundle.md"), AllOf(HasSubstr("sh # "), Not(HasSubstr("private-model")),
                                               Not(HasSubstr("own-output"))));
}

TEST_F(Secrets, ThoseInAFileOfAnEarlierReleaseGoNoFurther) {
  ASSERT_EQ(measure({"--profilers=none"}, {"start", "graph:1"}, "end=exit:1").status, 1);
  Json earlier = results();
  earlier["context"]["graphbench_command"] = "prog --api-key=hunter2-one";
  earlier["context"]["graphbench_setup"] = "--env=HF_TOKEN=hunter2-two";
  earlier["context"]["env_HF_TOKEN"] = "hunter2-two";
  for (Json& row : earlier["benchmarks"]) {
    if (row.contains("error_message")) row["error_stderr"] = "denied: hunter2-one hunter2-two";
  }
  const std::string file = scratch.write("runs/earlier.json", earlier.dump());
  for (const char* format : {"html", "json"})
    EXPECT_EQ(graphbench({"report", file, std::string("--format=") + format,
                          "--out=" + scratch.path(format)}),
              0);
  for (const char* format : {"table", "json", "markdown", "junit"})
    EXPECT_NE(graphbench({"compare", file, scratch.path("results.json"),
                          std::string("--format=") + format}),
              2);
  for (const char* command : {"history", "fleet"})
    EXPECT_NE(graphbench({command, scratch.path("runs"), "--out=" + scratch.path(command)}), 2);
  EXPECT_THAT(files_with("hunter2"), ElementsAre("earlier.json"));
}

}  // namespace
}  // namespace graphbench::test
