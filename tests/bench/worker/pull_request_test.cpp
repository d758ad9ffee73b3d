// Two programs side by side: as commands, and as revisions of a git checkout.
#include <csignal>

#include "support/shell_words.h"
#include "support/strings.h"
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

const Arguments kOneRun = {kUseFakeDriver, "--profilers=none", "--benchmark_filter=Count",
                           "--benchmark_repetitions=1"};

class TwoCommands : public UserProgramTest {
 protected:
  static std::string program(const std::string& steps) {
    return shell_quoted(kGraphProgram) + " start " + steps;
  }

  [[nodiscard]] Finished graphbench(const Arguments& arguments) const {
    return run_program(
        Arguments{kGraphbench} + arguments + Arguments{"--benchmark_out=" + scratch.path()},
        variables(""));
  }
};

TEST_F(TwoCommands, AbNamesTheCountAndItsLineFromOneRunASide) {
  const std::string base = program("graph:1 launch:30");
  const Finished worse = graphbench(Arguments{"ab", base, program("rebuild:30")} + kOneRun);
  EXPECT_EQ(worse.status, 1) << worse.err;
  EXPECT_THAT(
      worse.out,
      ContainsRegex(
          "^FAIL: captures of graphs rose from 0 to 1 a step. New at graph_program.cpp:[0-9]+"));
  EXPECT_THAT(run_program({kGraphbench, "compare", scratch.path("a.json"), scratch.path("b.json"),
                           "--format=markdown"})
                  .out,
              HasSubstr("**Result:** captures of graphs rose"));
  const Finished same = graphbench(Arguments{"ab", base, base} + kOneRun);
  EXPECT_EQ(same.status, 0) << same.out;
  EXPECT_THAT(same.out, HasSubstr("no time was compared"));
}

TEST_F(TwoCommands, ACommandMayBeginWithVariablesAndIsNotExpanded) {
  const std::string base = program("graph:1 'range:$(x) *' launch:9");
  const Finished slower = graphbench(
      {"ab", "FAKE_SCRIPT=unused=sleep:1 " + base, "FAKE_SCRIPT=cuGraphLaunch=sleep:50 " + base,
       kUseFakeDriver, "--profilers=none", "--benchmark_repetitions=6", "--budget=0"});
  EXPECT_THAT(slower.out,
              ContainsRegex("^FAIL: a step takes [^\n]*\n  A launch call of graph 1 takes"));
  EXPECT_THAT(scratch.read("b.json"), HasSubstr("Program/Range/name:$(x) */"));
}

TEST_F(TwoCommands, MistakesAreRefusedByName) {
  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {{"ab", "true"}, "two commands"},
           {{"ab", "python", "old.py", "new.py"}, "each in quotes"},
           {{"ab", "true", "'open"}, "never closed"},
           {{"ab", "true", ""}, "empty"},
           {{"ab", "true", "no-such-program"}, "no-such-program"},
           {{"ab", "true", "true", "--", "true"}, "either"},
           {{"sweep", "true"}, "two set-ups"}}) {
    const Finished finished = graphbench(arguments);
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
}

TEST_F(TwoCommands, ASweepAndABisectionNameTheFirstCommandThatIsWorse) {
  const std::string bad = program("rebuild:30");
  const Arguments sweep = {"sweep",
                           program("graph:1 launch:30"),
                           program("graph:2 launch:30"),
                           program("graph:3 launch:30"),
                           bad,
                           program("init rebuild:30"),
                           "--format=json",
                           kUseFakeDriver,
                           "--benchmark_filter=Count",
                           "--benchmark_repetitions=5",
                           "--budget=0"};
  for (const Arguments& way : {Arguments{}, Arguments{"--bisect"}}) {
    const Finished finished = graphbench(sweep + way);
    EXPECT_EQ(finished.status, 1) << finished.err;
    EXPECT_EQ(Json::parse(finished.out).at("first_bad"), bad) << finished.out;
    EXPECT_THAT(scratch.read("sweep.html"),
                AllOf(HasSubstr("(set-up 4)"), Not(HasSubstr("rebuild:30"))));
  }
}

class Revisions : public UserProgramTest {
 protected:
  void SetUp() override {
    scratch.write("repo/.gitignore", "built\n*.dat\n");
    scratch.write("repo/weights.dat", "");
    write_program("graph:1 launch:30");
    git({"init", "-q"});
    git({"add", "."});
    git({"-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "base"});
  }

  /// It needs an ignored file.
  void write_program(const std::string& steps) const {
    scratch.write("repo/app/run.sh",
                  fmt::format("#!/bin/sh\ntest -e \"$1\" && touch output && exec {} start {}\n",
                              shell_quoted(kGraphProgram), steps));
  }

  void git(const Arguments& arguments) const {
    ASSERT_EQ(run_program(Arguments{"git", "-C", scratch.path("repo")} + arguments).status, 0);
  }

  [[nodiscard]] Arguments check(const Arguments& flags,
                                const Arguments& program = {"sh", "run.sh",
                                                            "../weights.dat"}) const {
    std::filesystem::create_directory(scratch.path("tmp"));
    return Arguments{"env",
                     "-C",
                     scratch.path("repo/app"),
                     "TMPDIR=" + scratch.path("tmp"),
                     kGraphbench,
                     "ci",
                     "check",
                     "--against=HEAD",
                     "--share=../weights.dat",
                     "--out=" + scratch.path("out")} +
           flags + Arguments{"--"} + kOneRun + Arguments{"--"} + program;
  }

  /// Of the checkout and its repository.
  [[nodiscard]] std::map<std::string, std::filesystem::file_time_type> files() const {
    std::map<std::string, std::filesystem::file_time_type> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path("repo")))
      all[entry.path()] = entry.last_write_time();
    return all;
  }
};

TEST_F(Revisions, AnUncommittedChangeIsHeldAgainstTheRevisionAndNothingIsTouched) {
  const Finished same = run_program(check({}));
  EXPECT_EQ(same.status, 0) << same.out << same.err;
  write_program("rebuild:30");
  const auto before = files();
  for (const std::string& script : {std::string("run.sh"), scratch.path("repo/app/run.sh")}) {
    const Finished worse = run_program(check({}, {"sh", script, "../weights.dat"}));
    EXPECT_EQ(worse.status, 1) << worse.err;
    EXPECT_THAT(worse.out, StartsWith("FAIL: captures of graphs rose"));
  }
  EXPECT_EQ(files(), before);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path("tmp")));
  EXPECT_THAT(scratch.read("out/summary.md"), HasSubstr("captures of graphs rose"));
  EXPECT_EQ(scratch.read("out/status.txt"), "1\n");
  EXPECT_EQ(run_program({kGraphbench, "compare", scratch.path("out/base.json"),
                         scratch.path("out/run.json")})
                .status,
            1);
}

TEST_F(Revisions, EachSideIsBuiltInItsOwnCopy) {
  write_program("rebuild:30");
  const Arguments program = {"./built", "../weights.dat"};
  std::filesystem::copy(kGraphProgram, scratch.path("repo/app/built"));
  const auto before = files();
  EXPECT_THAT(run_program(check({}, program)).err, HasSubstr("has no app/built"));
  EXPECT_EQ(
      run_program(check({"--setup=cp run.sh built", "--setup=chmod +x built"}, program)).status, 1);
  const Finished broken = run_program(check({"--setup=sh -c 'echo no compiler; exit 7'"}, program));
  EXPECT_EQ(broken.status, 2);
  EXPECT_THAT(broken.err,
              AllOf(HasSubstr("--setup failed for HEAD (status 7)"), HasSubstr("no compiler")));
  EXPECT_THAT(scratch.read("out/summary.md"), Not(HasSubstr("no compiler")));
  const Finished shared = run_program(check(
      {}, {"sh", "-c",
           "exec " + shell_quoted(scratch.path("repo/app/built")) + " start graph:1 launch:30"}));
  EXPECT_EQ(shared.status, 3);
  EXPECT_THAT(shared.out, HasSubstr("used the working tree's app/built"));
  EXPECT_EQ(files(), before);
}

TEST_F(Revisions, AnIgnoredFileIsNeitherWrittenNorUsedUnlessItIsShared) {
  scratch.write("repo/app/own.dat", "precious");
  scratch.write("repo/app/a=b.dat", "precious");
  const auto before = files();
  for (const std::string& path : {std::string("./own.dat"), scratch.path("repo/app/a=b.dat")}) {
    const Finished lacking = run_program(check({}, {"sh", "run.sh", path}));
    EXPECT_EQ(lacking.status, 3);
    EXPECT_THAT(lacking.err, HasSubstr("give --share=" + path));
    const Arguments setups = {"--setup=" + join_words({"rm", "-f", path}),
                              "--setup=" + join_words({"cp", "run.sh", path})};
    EXPECT_EQ(run_program(check(setups, {"sh", "run.sh", path})).status, 0);
  }
  EXPECT_EQ(files(), before);
  for (const char* wrong : {"--share=run.sh", "--share=absent", "--share=/etc"})
    EXPECT_EQ(run_program(check({wrong})).status, 2) << wrong;
}

TEST_F(Revisions, ABuildOutsideTheCopiesIsNoPassAndAnEnvironmentIsLeftAlone) {
  const std::string outside = scratch.path("installed");
  const Finished shared =
      run_program(check({"--setup=" + join_words({"cp", kGraphProgram, outside})},
                        {"env", outside, "start", "graph:1", "launch:30"}));
  EXPECT_EQ(shared.status, 3);
  EXPECT_THAT(shared.out, HasSubstr("used the working tree's installed"));

  scratch.write("repo/app/built/pyvenv.cfg", "");
  std::filesystem::create_symlink("/bin/sh", scratch.path("repo/app/built/sh"));
  const auto before = files();
  EXPECT_EQ(run_program(check({"--setup=rm -rf ./built"}, {"built/sh", "run.sh", "run.sh"})).status,
            0);
  EXPECT_EQ(files(), before);
}

TEST_F(Revisions, ANewScriptRunsEachSidesOwnCode) {
  write_program("rebuild:30");
  const std::string script =
      scratch.write("repo/app/new.sh", R"sh(exec sh "$(dirname "$0")/run.sh" "$0")sh");
  for (const std::string& path : {script, std::string("new.sh")})
    EXPECT_EQ(run_program(check({}, {"sh", path})).status, 1) << path;
}

TEST_F(Revisions, ALinkThatLeavesTheCheckoutStillLeadsThere) {
  scratch.write("outside/data", "");
  std::filesystem::create_symlink("../../outside", scratch.path("repo/app/link"));
  git({"add", "."});
  git({"-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "link"});
  const Finished finished = run_program(check({}, {"sh", "run.sh", "link/data"}));
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(Revisions, ASignalLeavesNothingBehind) {
  const auto before = files();
  for (const int signal : {SIGINT, SIGKILL}) {
    for (const bool is_in_setup : {true, false}) {
      const std::size_t earlier = arrivals("cuInit").size();
      const std::string setup =
          join_words({"env", "LD_LIBRARY_PATH=" GRAPHBENCH_FAKES "/driver", kGraphProgram, "init"});
      Program running(check(is_in_setup ? Arguments{"--setup=" + setup} : Arguments{}),
                      variables("cuInit=hang"));
      ASSERT_TRUE(eventually([&] { return arrivals("cuInit").size() > earlier; }));
      ASSERT_EQ(kill(running.pid(), signal), 0);
      EXPECT_EQ(running.wait().status, signal == SIGINT ? 130 : -SIGKILL);
      EXPECT_TRUE(eventually([&] { return std::filesystem::is_empty(scratch.path("tmp")); }));
    }
  }
  EXPECT_EQ(files(), before);
}

TEST_F(Revisions, AProgramThatFailsOnBothSidesShowsItsOutputAndDoesNotPass) {
  const Finished finished = run_program(check({}, {"sh", "-c", "echo no weights; exit 1"}));
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, AllOf(HasSubstr("HEAD: the program failed"), HasSubstr("no weights")));
  EXPECT_THAT(finished.out, StartsWith("CANNOT JUDGE: the base has no times: it exited"));
}

TEST_F(Revisions, AnUnknownRevisionIsNamed) {
  const Finished finished = run_program(check({"--against=origin/main"}));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("no revision 'origin/main'"));
}

TEST_F(TwoCommands, ABaselineOfCountsNeedsOneRunAndTakesTheNewCounts) {
  const Arguments folders = {"--baselines=" + scratch.path("base"), "--out=" + scratch.path("out")};
  const auto check = [&](const Arguments& steps) {
    return run_program(Arguments{kGraphbench, "ci", "check", "--workload=w"} + folders +
                       Arguments{"--"} + kOneRun + Arguments{"--", kGraphProgram, "start"} + steps)
        .status;
  };
  const auto accept = [&] {
    return run_program(Arguments{kGraphbench, "ci", "accept"} + folders).status;
  };
  EXPECT_EQ(check({"graph:1", "launch:30"}), 3);
  EXPECT_EQ(accept(), 0);
  EXPECT_EQ(check({"rebuild:30"}), 1);
  EXPECT_EQ(accept(), 0);
  EXPECT_EQ(check({"rebuild:30"}), 0);
}

}  // namespace
}  // namespace graphbench::test
