// record, --replay, explain and export, as far as they go on a test-only driver.
#include <csignal>

#include "analysis/recording/recording_file.h"
#include "model/profiler_state.h"
#include "support/strings.h"
#include "tests/harness/recordings.h"
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class RecordingCommands : public RunTest {
 protected:
  [[nodiscard]] Finished record(const Arguments& flags, const Arguments& steps,
                                const std::string& script = "") const {
    return run_program(
        Arguments{kGraphbench, "record", kUseFakeDriver, kUseFakeCupti, "--out=" + file} + flags +
            Arguments{"--", kGraphProgram} + steps,
        variables(script));
  }

  [[nodiscard]] std::string omitted() const { return list_text(read_recording(file).omitted); }

  [[nodiscard]] static std::vector<std::string> listed(const Arguments& flags) {
    return split(trimmed(run_program(Arguments{kGraphbench, "--benchmark_list_tests"} + flags).out),
                 '\n');
  }

  const std::string file = scratch.path("my model.json");
};

TEST_F(RecordingCommands, RecordsNodesBodiesAndUsualUpdatesAndListsTheRest) {
  const Finished finished = record({"--no-durations"}, {"start", "graph:2", "loop:8"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  const Recording recording = read_recording(file);
  ASSERT_EQ(recording.graphs.size(), 2);
  EXPECT_EQ(recording.graphs[1].launches, 8);
  EXPECT_GT(recording.graphs[1].measured_ns.at("LaunchCall"), 0);
  EXPECT_THAT(recording.graphs[1].updated_nodes, ElementsAre(3));

  const Skeleton skeleton = recording.skeleton(recording.graphs[1]);
  ASSERT_EQ(skeleton.nodes.size(), 5);
  EXPECT_TRUE(skeleton.is_captured && skeleton.is_updated_often);
  EXPECT_EQ(skeleton.nodes[0].operation.bytes, 400);
  const Operation& kernel = skeleton.nodes[1].operation;
  EXPECT_THAT(kernel.block, ElementsAre(4, 5, 6));
  EXPECT_EQ(kernel.argument_bytes, 12);
  EXPECT_EQ(recording.kernel_name(kernel), "secret(float*, int)");
  EXPECT_EQ(skeleton.nodes[2].operation.kind, NodeKind::while_node);
  EXPECT_EQ(skeleton.nodes[3].owner, 2);
  EXPECT_EQ(skeleton.nodes[4].edges.at(0).parent, 2);
  for (const char* remark : {"semaphore nodes", "only now and then are not replayed (1)",
                             "outcome is not known", "kernels have no durations"}) {
    EXPECT_THAT(omitted(), HasSubstr(remark));
    EXPECT_THAT(finished.out, HasSubstr(remark));
  }
}

TEST_F(RecordingCommands, WithNoNamesTheFileSaysNothingOfTheProgramOrItsMemory) {
  ASSERT_EQ(record({"--no-names"}, {"start", "graph:1", "launch:2"}).status, 0);
  EXPECT_EQ(arrivals("end").size(), 2);
  EXPECT_THAT(omitted(), Not(HasSubstr("could not be traced")));
  const std::string text = scratch.read("my model.json");
  for (const std::string& part :
       Arguments{"secret", "graph_program", "/", std::to_string(0x7f0012345600)})
    EXPECT_THAT(text, Not(HasSubstr(part)));
}

TEST_F(RecordingCommands, AProgramThatCrashesOrCannotBeTracedStillLeavesItsGraphs) {
  const Finished crashed = record({}, {"start", "graph:1", "launch:2"}, "cuGraphLaunch=segv");
  EXPECT_EQ(crashed.status, 1);
  EXPECT_THAT(crashed.err, HasSubstr("SIGSEGV"));
  EXPECT_THAT(omitted(), HasSubstr("no durations: the program failed"));

  std::filesystem::remove(file);
  EXPECT_EQ(record({}, {"start", "graph:1"},
                   "cuptiActivityEnable=return:39;cuFuncGetParamInfo=return:801")
                .status,
            0);
  EXPECT_THAT(omitted(),
              AllOf(HasSubstr("could not be traced"), HasSubstr("sizes of their arguments")));
}

TEST_F(RecordingCommands, ARunThatFailsDoesNotReplaceACompleteRecording) {
  ASSERT_EQ(record({}, {"start", "graph:1", "graph:2", "launch:2"}).status, 0);
  const std::string whole = scratch.read("my model.json");
  for (const char* script : {"cuGraphLaunch=segv", "cuptiActivityEnable=return:39"}) {
    const Finished failed = record({}, {"start", "graph:1", "launch:2"}, script);
    EXPECT_EQ(failed.status, 1) << script;
    EXPECT_THAT(failed.err, HasSubstr("stays as it was"));
    EXPECT_EQ(scratch.read("my model.json"), whole);
    EXPECT_EQ(read_recording(file + ".partial").graphs.size(), 1);
  }
}

TEST_F(RecordingCommands, AnInterruptedSecondRunIsNotBlamedOnTheProgram) {
  Program running({kGraphbench, "record", kUseFakeDriver, kUseFakeCupti, "--out=" + file, "--",
                   kGraphProgram, "start", "graph:1"},
                  variables("cuptiActivityEnable=hang"));
  ASSERT_TRUE(eventually([&] { return !arrivals("cuptiActivityEnable").empty(); }));
  ASSERT_EQ(kill(running.pid(), SIGTERM), 0);
  const Finished finished = running.wait();
  EXPECT_EQ(finished.status, 128 + SIGTERM);
  EXPECT_THAT(finished.err, Not(HasSubstr("no graph")));
}

TEST_F(RecordingCommands, WithNoGraphAnEarlierFileStays) {
  scratch.write("my model.json", "earlier");
  EXPECT_EQ(record({}, {"start"}).status, 4);
  const Finished unread = record({}, {"start", "graph:1"}, "cuGraphGetEdges=return:1");
  EXPECT_EQ(unread.status, 4);
  EXPECT_THAT(unread.err, HasSubstr("graph 1 is left out"));
  EXPECT_EQ(scratch.read("my model.json"), "earlier");
}

TEST_F(RecordingCommands, OneRankIsRecorded) {
  ASSERT_EQ(record({"--rank=1", "--no-durations"}, {"fork", "start", "graph:1"}).status, 0);
  EXPECT_THAT(omitted(), HasSubstr("2 ranks, and these are the graphs of rank 1"));
}

TEST_F(RecordingCommands, ARecordingsRowsAreListedWithNoGpu) {
  ASSERT_EQ(record({"--no-durations"}, {"start", "graph:1", "launch:1", "loop:30"}).status, 0);
  const auto row = [](const std::string& which, const std::string& graph) {
    return fmt::format("Replay/{}/from:my model/graph:{}/profiler:none", which, graph);
  };
  EXPECT_THAT(
      listed({"--replay=" + file, "--profilers=none"}),
      ElementsAre(row("Capture", "2"), row("Instantiate", "2"), row("FirstLaunch", "2"),
                  row("Update", "2"), row("LaunchCall", "2"), row("RoundTrip", "2"),
                  row("HostBytes", "2"), row("DeviceBytes", "2"), row("FirstInstantiate", "2"),
                  row("LaunchCall", "rotation"), row("RoundTrip", "rotation")));
  EXPECT_EQ(listed({"--replay=" + file, "--graph=1", "--profilers=all",
                    "--benchmark_filter=LaunchCall.*graph:1"})
                .size(),
            kProfilerStates.size() - 1);
}

TEST_F(RecordingCommands, EveryCommandRefusesABadRecordingBeforeItMeasures) {
  scratch.write("my model.json", R"({"graphbench_recording_schema": "1", "bodies": [)");
  for (const Arguments& arguments :
       std::vector<Arguments>{{"--replay=" + file},
                              {"ab", "--replay=" + file},
                              {"explain", file},
                              {"export", file, "--out=" + scratch.path("repro.cu")}}) {
    const Finished finished = run_program(Arguments{kGraphbench} + arguments);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr("my model.json: line 1, column 49: the file is cut off"));
  }
  EXPECT_THAT(scratch.names(), ElementsAre("my model.json"));
}

TEST_F(RecordingCommands, FlagsThatCannotGoWithARecordingAreRefused) {
  const std::string llama = GRAPHBENCH_SOURCE "/recordings/llama.json";
  const std::string copy = scratch.write("llama.json", recording_json(read_recording(llama)));
  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {{"--graph=1"}, "--graph needs --replay"},
           {{"--replay=" + llama, "--graph=9"}, "has no graph '9'"},
           {{"--replay=" + llama, "--suite=full"}, "give only one"},
           {{"--replay=" + llama, "--replay=" + copy}, "two recordings are named llama"},
           {{"--replay=" + llama, kUseScriptedWorker}, "cannot replay a recording"},
           {{"--replay=" + copy, "--benchmark_out=" + copy}, "would replace the input"},
           {{"export", copy, "--out=" + copy}, "would replace the input"}}) {
    const Finished finished = run_program(Arguments{kGraphbench} + arguments, variables(""));
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.err, HasSubstr(cause));
  }
}

TEST_F(RecordingCommands, AnExportCompilesWhateverItsNamesHold) {
  std::mt19937 random(5);
  Recording recording = recording_of({random_skeleton(random)});
  const std::string hostile = "\"}; */ ?\?/\n#error escaped \\\n\xc3\xa9\\";
  recording.kernel_names.assign(3, hostile);
  recording.omitted = {hostile};
  const std::string source = scratch.path("repro.cu");
  ASSERT_EQ(run_program({kGraphbench, "export", scratch.write("x.json", recording_json(recording)),
                         "--out=" + source})
                .status,
            0);
  EXPECT_THAT(scratch.read("repro.cu"),
              AllOf(HasSubstr("#error escaped"), Not(HasSubstr("\n#error"))));
  // nvcc passes its paths through a shell.
  const TemporaryFolder plain("graphbench-export");
  std::filesystem::copy(source, plain.path());
  const Finished compiled =
      run_program({GRAPHBENCH_NVCC, "--Werror=all-warnings", "-Wno-deprecated-gpu-targets",
                   "-arch=sm_75", "-o", plain.path() / "repro", plain.path() / "repro.cu"});
  EXPECT_EQ(compiled.status, 0) << compiled.err;
}

}  // namespace
}  // namespace graphbench::test
