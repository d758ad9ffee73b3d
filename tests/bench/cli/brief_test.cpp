// The short form of a run's console output.
#include <fcntl.h>
#include <sys/ioctl.h>

#include "analysis/formats/run_reader.h"
#include "analysis/report/run_text.h"
#include "support/posix.h"
#include "support/strings.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Brief : public RunTest {
 protected:
  /// What a terminal of 70 columns shows of a run in the scratch folder.
  std::string on_terminal(const Arguments& flags) {
    const Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY));
    check_system(unlockpt(terminal.get()), "unlockpt");
    const std::string name = ptsname(terminal.get());
    const Descriptor kept_open(open(name.c_str(), O_RDWR | O_NOCTTY));
    const winsize size{.ws_row = 24, .ws_col = 70};
    check_system(ioctl(terminal.get(), TIOCSWINSZ, &size), "ioctl");
    const Finished finished = run_program(
        Arguments{"sh", "-c", R"(cd "$1" && shift && exec "$@" >"$0")", name, scratch.path(),
                  kGraphbench, kUseScriptedWorker, "--benchmark_repetitions=1"} +
        flags);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return read_some(terminal.get());
  }
};

TEST_F(Brief, ATerminalGetsItAndTheSamplesGoToAFile) {
  const std::string screen = on_terminal({});
  ASSERT_THAT(scratch.names(), ElementsAre(testing::StartsWith("graphbench-")));
  EXPECT_THAT(screen, AllOf(testing::StartsWith("OK: "), HasSubstr(scratch.names().front())));
  for (const std::string& line : split(screen, '\n')) EXPECT_LE(trimmed(line).size(), 70) << line;
  EXPECT_THAT(scratch.read(scratch.names().front()), HasSubstr("Graph/A/profiler:none"));
}

TEST_F(Brief, AnExplicitFormatOrAListingKeepsTheLongFormAndWritesNoFile) {
  EXPECT_THAT(on_terminal({"--benchmark_format=console", "--benchmark_filter=Graph/A"}),
              HasSubstr("Iterations"));
  EXPECT_THAT(on_terminal({"--benchmark_list_tests"}), HasSubstr("Graph/A/profiler:none"));
  EXPECT_THAT(scratch.names(), IsEmpty());
  EXPECT_EQ(run({kUseScriptedWorker, "--brief", "--benchmark_format=json"}).status, 2);
}

TEST_F(Brief, HasEveryRowOfAFilterAndLeadsWithAFailure) {
  const Finished finished =
      run({kUseScriptedWorker, "--brief", "--benchmark_filter=Graph/[AB]"}, "Graph/B=segv@1");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              AllOf(testing::StartsWith("FAILED: 1 of 12 samples"), HasSubstr("SIGSEGV"),
                    testing::ContainsRegex("\n  Graph/A +10\\.. us"), HasSubstr("\n  Graph/B "),
                    Not(HasSubstr("Graph/C"))));
}

TEST_F(Brief, OfAnEarlierReleasesProgramClaimsNoStepAndNamesTheStraggler) {
  const auto brief_of = [](const std::string& name) {
    return run_brief(read_runs(GRAPHBENCH_SOURCE "/tests/data/runs/" + name), "", 1000);
  };
  EXPECT_THAT(brief_of("decode.json"),
              AllOf(HasSubstr("Launching graph 1"), Not(HasSubstr("s step"))));
  EXPECT_THAT(brief_of("diffusion-torchrun.json"), HasSubstr("The straggler is rank"));
}

TEST_F(Brief, ARealStandardRunFitsOneScreen) {
  const std::vector<std::string> lines =
      split(run_brief(read_runs(kStandardRun), "standard.json", 80), '\n');
  EXPECT_LE(lines.size(), 24);
  for (const std::string& line : lines) EXPECT_LE(line.size(), 80) << line;
}

}  // namespace
}  // namespace graphbench::test
