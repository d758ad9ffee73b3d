// A file that cannot be made again survives a run that fails, and a mistyped name.
#include <csignal>

#include "support/posix.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class KeptFiles : public RunTest {
 protected:
  void SetUp() override {
    ASSERT_EQ(run(kScripted).status, 0);
    good = scratch.read("results.json");
    scratch.write("arrivals", "");
  }

  /// Returns the exit status.
  int interrupt_at(const std::string& place, int signal) {
    Program running(command(kScripted), variables(place + "=hang"));
    EXPECT_TRUE(eventually([&] { return !arrivals(place).empty(); }));
    EXPECT_EQ(kill(running.pid(), signal), 0);
    return running.wait().status;
  }

  const Arguments kScripted = {kUseScriptedWorker, "--profilers=none"};
  std::string good;
};

TEST_F(KeptFiles, ARunThatMeasuresNothingLeavesEarlierResults) {
  EXPECT_EQ(run(kScripted + Arguments{"--benchmark_filter=Mistyped"}).status, 2);
  const Finished skipped =
      run(kScripted + Arguments{"--benchmark_filter=Graph/A"}, "Graph/A=return:3");
  EXPECT_EQ(skipped.status, 4);
  EXPECT_THAT(skipped.err, HasSubstr("stays as it was"));
  scratch.write("arrivals", "");
  EXPECT_EQ(interrupt_at("start", SIGINT), 128 + SIGINT);
  EXPECT_EQ(scratch.read("results.json"), good);
  EXPECT_THAT(scratch.names(), testing::UnorderedElementsAre("arrivals", "results.json"));
}

TEST_F(KeptFiles, ARunThatIsCutShortKeepsBothItsRowsAndTheEarlierResults) {
  EXPECT_EQ(interrupt_at("Graph/C", SIGINT), 128 + SIGINT);
  EXPECT_EQ(context("graphbench_complete"), "false");
  scratch.write("arrivals", "");
  EXPECT_EQ(interrupt_at("Graph/C", SIGTERM), 128 + SIGTERM);
  EXPECT_EQ(scratch.read("results.json.earlier"), good);
}

TEST_F(KeptFiles, AWholeRunLeavesOnlyItsOwnFile) {
  EXPECT_EQ(run(kScripted, "start=return:100").status, 4);
  ASSERT_EQ(run(kScripted).status, 0);
  EXPECT_NE(scratch.read("results.json"), good);
  EXPECT_THAT(scratch.names(), testing::UnorderedElementsAre("arrivals", "results.json"));
}

TEST_F(KeptFiles, WhatIsKeptAfterALostDriverDoesNotPassForTheNewRun) {
  const std::string before = scratch.write("before.json", good);
  EXPECT_EQ(run(kScripted, "start=return:100").status, 4);
  EXPECT_EQ(scratch.read("results.json"), good);
  const Finished compared =
      run_program({kGraphbench, "compare", before, scratch.path("results.json")});
  EXPECT_EQ(compared.status, 3);
  EXPECT_THAT(compared.out, HasSubstr("cuInit returned 100"));
}

TEST_F(KeptFiles, NoCommandWritesOverAFileOfAnotherKind) {
  const std::string input = scratch.path("results.json");
  const std::string model = GRAPHBENCH_SOURCE "/recordings/llama.json";
  const std::map<std::string, std::string> files = {
      {"runs/1.json", good},
      {"renamed.txt", good},
      {"model.json", *read_system_file(model)},
      {"doctor.json", *read_system_file(GRAPHBENCH_SOURCE "/tests/data/release1/doctor.json")},
      {"policy.json", R"({"rules": []})"},
      {"program", "#!/bin/sh\n"}};
  for (const auto& [name, content] : files) scratch.write(name, content);
  for (const auto& [name, content] : files) {
    const std::string out = "--out=" + scratch.path(name);
    std::vector<Arguments> commands = {{"report", input, out},
                                       {"report", input, "--format=json", out},
                                       {"report", scratch.path("runs"), out},
                                       {"history", scratch.path("runs"), out},
                                       {"fleet", scratch.path("runs"), out},
                                       {"export", model, out}};
    if (name != "doctor.json") commands.push_back({"doctor", "--bundle=" + scratch.path(name)});
    if (name != "model.json") commands.push_back({"record", out, "--", "true"});
    if (content != good)
      commands.push_back({kUseScriptedWorker, "--benchmark_out=" + scratch.path(name)});
    for (const Arguments& each : commands) {
      const Finished finished = run_program(Arguments{kGraphbench} + each);
      EXPECT_EQ(finished.status, 2) << each[0] << " " << name;
      EXPECT_THAT(finished.err, HasSubstr(scratch.path(name))) << each[0];
      ASSERT_EQ(scratch.read(name), content) << each[0];
    }
  }
}

TEST_F(KeptFiles, APageOrAnExportReplacesItsOwnKindAndNeverBecomesARun) {
  const Arguments report = {kGraphbench, "report", scratch.path("results.json")};
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(run_program(report + Arguments{"--out=" + scratch.path("page.html")}).status, 0);
    EXPECT_EQ(run_program(report + Arguments{"--format=json", "--redact",
                                             "--out=" + scratch.path("sent.json")})
                  .status,
              0);
  }
  EXPECT_EQ(run_program(report + Arguments{"--out=" + scratch.path("new.json")}).status, 2);
}

}  // namespace
}  // namespace graphbench::test
