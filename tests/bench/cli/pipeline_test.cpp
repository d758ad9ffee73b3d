// history and fleet, on runs of the scripted worker.
#include <sys/utsname.h>

#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class Pipeline : public RunTest {
 protected:
  void measure(const std::string& file, const std::string& script, const Arguments& flags = {},
               Environment more = {}) {
    std::filesystem::create_directories(scratch.path("runs"));
    more.merge(variables(script));
    const Arguments arguments = {kGraphbench, kUseScriptedWorker, "--profilers=none",
                                 "--benchmark_repetitions=2",
                                 "--benchmark_out=" + scratch.path("runs/" + file)};
    EXPECT_THAT(run_program(arguments + flags, more).status, testing::AnyOf(0, 1, 4));
  }

  Finished judge(const char* command, const Arguments& flags = {}) {
    return run_program(Arguments{kGraphbench, command, scratch.path("runs")} + flags);
  }
};

TEST_F(Pipeline, HistoryNamesTheStepAndItsSetUp) {
  for (int day = 0; day < 8; ++day) {
    measure(std::to_string(day) + ".json", day < 4 ? "" : "Graph/B=return:150",
            {day < 4 ? "--env=CUDA_X=a" : "--env=CUDA_X=b"});
  }
  const Finished finished = judge("history");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(
      finished.out.substr(0, finished.out.find("The runs' medians")),
      AllOf(testing::StartsWith("FAIL: "), HasSubstr("meanwhile: env_CUDA_X: 'a' became 'b'"),
            HasSubstr("Graph/B"), Not(HasSubstr("Graph/A"))));
  EXPECT_EQ(Json::parse(judge("history", {"--format=json"}).out).at("changes").at(0).at("to"),
            "4.json");
  const Finished passed = judge("history", {"--benchmark_filter=Graph/A"});
  EXPECT_EQ(passed.status, 0);
  EXPECT_THAT(passed.out, testing::ContainsRegex("Graph/A/profiler:none( +[.0-9]+ us){4}\n"));
  EXPECT_EQ(judge("history", {"--benchmark_filter=Nothing"}).status, 2);
  EXPECT_EQ(judge("history", {"--since=2999-01-01"}).status, 3);
  EXPECT_EQ(judge("history", {"--since=yesterday"}).status, 2);
}

TEST_F(Pipeline, FleetNamesNodesByTheirPlaceholdersAndOneBadFileHidesNothing) {
  for (const char* device : {"--device=0", "--device=1", "--device=2"})
    measure("{host}-{device}.json", "", {device});
  const Finished passed = judge("fleet");
  EXPECT_EQ(passed.status, 0);
  EXPECT_THAT(passed.out, testing::ContainsRegex("Graph/A/profiler:none( +[.0-9]+ us){3}"));
  measure("{host}-{device}.json", "Graph/A=return:300", {"--device=1"},
          {{"CUDA_VISIBLE_DEVICES", "6,7"}});
  utsname system{};
  ASSERT_EQ(uname(&system), 0);
  const std::string outlier = std::string(system.nodename) + "-7.json";
  const Finished finished = judge("fleet", {"--format=json", "--out=" + scratch.path("page.html")});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(scratch.read("page.html"),
              AllOf(HasSubstr("FAIL:"), HasSubstr(outlier), HasSubstr("class=\"step\"")));
  EXPECT_EQ(judge("fleet", {"--out=" + scratch.path("runs/" + outlier)}).status, 2);
  EXPECT_EQ(Json::parse(finished.out).at("nodes").at(0).at("file"), outlier);

  scratch.write("runs/node9.json.gz", "");
  EXPECT_THAT(judge("fleet").out, HasSubstr("passed over: node9.json.gz"));

  scratch.write("runs/cut.json", "{\"context\":");
  const Finished with_bad_file = judge("fleet");
  EXPECT_EQ(with_bad_file.status, 2);
  EXPECT_THAT(with_bad_file.out, HasSubstr("outlier: " + outlier));
  EXPECT_THAT(with_bad_file.err, HasSubstr("cut.json"));
}

}  // namespace
}  // namespace graphbench::test
