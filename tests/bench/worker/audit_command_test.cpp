// `audit`, and the audit in an ordinary run, on the fake driver.
#include <set>

#include "support/strings.h"
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

class AuditCommand : public UserProgramTest {
 protected:
  [[nodiscard]] Finished audit(const Arguments& flags, const Arguments& command,
                               const std::string& script = "") const {
    return run_program(Arguments{kGraphbench, "audit", kUseFakeDriver, kUseFakeCupti} + flags +
                           Arguments{"--"} + command,
                       variables(script));
  }

  static constexpr const char* kSlowBuilds = "cuGraphInstantiate=sleep:5";
  const Arguments rebuilding = {kGraphProgram, "start", "rebuild:30"};
};

TEST_F(AuditCommand, HasTheJsonOfItsContractAndRunsTheProgramTwice) {
  const Finished found = audit({"--format=json"}, rebuilding, kSlowBuilds);
  EXPECT_EQ(found.status, 1) << found.err;
  EXPECT_EQ(arrivals("end").size(), 2);
  const Json json = Json::parse(found.out);
  const Json& first = json.at("findings").at(0);
  EXPECT_EQ(first.at("kind"), "rebuild");
  EXPECT_NEAR(first.at("count").get<double>(), 29, 1);
  EXPECT_GT(first.at("seconds"), 0.14);
  EXPECT_THAT(first.at("where").get<std::string>(),
              testing::ContainsRegex("^graph_program.cpp:[0-9]+, in capture"));
  EXPECT_THAT(first.at("advice").get<std::string>(), HasSubstr("Keep the executable graph"));
  EXPECT_EQ(json.at("step").at("count"), 30);
  EXPECT_GT(json.at("step").at("mean_us"), 4800);
  double parts = 0;
  for (const Json& part : json.at("start").at("parts")) parts += part.at("seconds").get<double>();
  EXPECT_NEAR(parts, json.at("start").at("seconds").get<double>(), 1e-8);
  EXPECT_GT(parts, 0.005);
}

// A redacted report of doctor's keeps such notes.
TEST_F(AuditCommand, TheNoteOnUnreadableSymbolsNamesNoBinary) {
  std::filesystem::create_symlink("/bin/false", scratch.path("addr2line"));
  Environment environment = variables(kSlowBuilds);
  environment["PATH"] = scratch.path("");
  const Finished found = run_program(
      Arguments{kGraphbench, "audit", kUseFakeDriver, "--once", "--format=json", "--"} + rebuilding,
      environment);
  EXPECT_THAT(Json::parse(found.out).at("notes").dump(),
              AllOf(HasSubstr("addr2line could not read"), Not(HasSubstr("graph_program"))));
}

TEST_F(AuditCommand, EachOutcomeHasItsStatus) {
  const Finished healthy = audit({"--once"}, {kGraphProgram, "start", "graph:3", "launch:30"});
  EXPECT_EQ(healthy.status, 0);
  EXPECT_THAT(healthy.out,
              AllOf(testing::ContainsRegex("\\((2[7-9]|30) steps\\)"), HasSubstr("No finding")));
  EXPECT_EQ(arrivals("end").size(), 1);

  const Finished no_loop = audit({}, {kGraphProgram, "start"});
  EXPECT_EQ(no_loop.status, 3);
  EXPECT_THAT(no_loop.out, AllOf(HasSubstr("--step=NAME"), Not(HasSubstr("No finding"))));
  const Finished failed =
      audit({}, {kGraphProgram, "start", "graph:3", "launch:30", "copy", "update"},
            "cuGraphExecUpdate=return:1");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, HasSubstr("the program failed"));
  EXPECT_THAT(failed.err, HasSubstr("a call returned 1"));
  EXPECT_EQ(audit({}, {"true"}).status, 4);
  EXPECT_EQ(audit({"--out=" + scratch.path("page.json")}, rebuilding).status, 2);
  EXPECT_EQ(run_program({kGraphbench, "audit"}).status, 2);
}

TEST_F(AuditCommand, TakesStepsFromARangeAndStopsAServer) {
  const Finished found =
      audit({"--once", "--step=token", "--duration=2", "--keep-traces=" + scratch.path("a/b")},
            {kGraphProgram, "start", "graph:3", "range:token", "launch:1000000"},
            "cuStreamSynchronize=sleep:2");
  EXPECT_EQ(found.status, 0) << found.out << found.err;
  EXPECT_THAT(found.out, HasSubstr("A step takes"));
}

TEST_F(AuditCommand, WritesAPageAndATimelineInWhichUsersTextStaysText) {
  const Finished found = audit(
      {"--once", "--out=" + scratch.path("page.html"), "--timeline=" + scratch.path("t.json")},
      {kGraphProgram, "range:<b>\"", "fork", "start", "rebuild:30"}, kSlowBuilds);
  EXPECT_THAT(found.out, HasSubstr(" of 2, and no other loses more"));
  EXPECT_THAT(scratch.read("page.html"),
              AllOf(HasSubstr("The account of a step"), HasSubstr("a graph is built"),
                    HasSubstr("<b>rebuild: ")));
  const Json timeline = Json::parse(scratch.read("t.json"));
  std::set<int> ranks;
  std::set<std::string> names;
  for (const Json& event : timeline.at("traceEvents")) {
    ranks.insert(event.at("pid").get<int>());
    names.insert(event.at("name").get<std::string>());
    EXPECT_GE(event.value("dur", 0.0), 0);
  }
  EXPECT_EQ(ranks.size(), 2);
  EXPECT_THAT(names,
              AllOf(Contains("start"), Contains("cuInit"), Contains("step 30"), Contains("<b>\""),
                    Contains(testing::StartsWith("cuGraphLaunch: 1 x "))));
}

TEST_F(AuditCommand, TheTimelineOfAHungProgramEndsWithItsLastStepsAndTheCall) {
  const Finished found = audit({"--once", "--timeout=3", "--timeline=" + scratch.path("t.json")},
                               {kGraphProgram, "start", "graph:1", "launch:300", "copy"},
                               "cuStreamSynchronize=sleep:100@20;cuMemcpyDtoH=hang");
  EXPECT_EQ(found.status, 1);
  EXPECT_THAT(scratch.read("t.json"),
              AllOf(HasSubstr("step 300"), HasSubstr("cuMemcpyDtoH (did not return)")));
}

TEST_F(AuditCommand, TheLongestDelayOfAnOrdinaryRunHasItsLine) {
  EXPECT_EQ(measure({"--profilers=none", "--benchmark_repetitions=1"},
                    {"start", "graph:1", "launch:300"}, "cuGraphLaunch=sleep:900@500")
                .status,
            0);
  EXPECT_THAT(results().at("context").at("graphbench_audit").get<std::string>(),
              testing::ContainsRegex("Step 20[01] loses [^,]* in cuGraphLaunch, at "
                                     "graph_program.cpp:[0-9]+, in Steps::launch"));
}

// GRAPHBENCH_TEST_PYTHONS may list other interpreters, with colons between.
TEST_F(AuditCommand, NamesTheLineOfAPythonProgramAndSeesTheCallsOfNewerDrivers) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "Python cannot load a sanitized tap";
#endif
  const std::string script = scratch.write("caf\u00e9.py", R"(import ctypes, contextlib
cu, size = ctypes.CDLL("libcuda.so.1"), ctypes.byref(ctypes.c_size_t())
cu.cuInit(0), cu.cuDevicePrimaryCtxRetain(size, 0)
def step():
    cu.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, None, None, None)
    assert cu.cuMemcpyWithAttributesAsync_ptsz(None, None, ctypes.c_size_t(24), None, None) == 0
    with contextlib.ExitStack() as stack: stack.callback(cu.cuMemGetInfo_v2, size, size)
    cu.cuCtxSynchronize()
for _ in map(lambda _: step(), range(40)): pass
)");
  for (const std::string& python :
       split(environment_variable("GRAPHBENCH_TEST_PYTHONS").value_or("/usr/bin/python3"), ':')) {
    const Finished found =
        audit({"--once", "--format=json", "--timeline=" + scratch.path("t.json")}, {python, script},
              "cuMemGetInfo=sleep:2");
    EXPECT_THAT(Json::parse(found.out).at("findings").at(0).at("where").get<std::string>(),
                AllOf(testing::StartsWith(
                          "caf\u00e9.py:7, in step, from caf\u00e9.py:9; through contextlib.py:"),
                      HasSubstr("in _exit_wrapper")))
        << python;
    EXPECT_THAT(scratch.read("t.json"),
                HasSubstr(R"("bytes":24,"function":"cuMemcpyWithAttributesAsync")"));
  }
}

TEST_F(AuditCommand, AnOrdinaryRunLeadsWithTheSameAndItsPageHasIt) {
  const Finished brief =
      measure({"--brief", "--profilers=none"}, {"start", "rebuild:30"}, kSlowBuilds);
  EXPECT_EQ(brief.status, 0);
  EXPECT_THAT(brief.out,
              testing::ContainsRegex("^OK[^\n]*\n\nA step takes [^\n]*\n[^\n]*\n\n1. rebuild: "));
  const Finished report = run_program(
      {kGraphbench, "report", scratch.path("results.json"), "--out=" + scratch.path("page.html")});
  EXPECT_EQ(report.status, 0) << report.err;
  EXPECT_THAT(scratch.read("page.html"),
              AllOf(HasSubstr("<b>rebuild: "), HasSubstr("<h3>Graphs</h3>"),
                    Not(HasSubstr("<pre>")), Not(HasSubstr("mean_us"))));
}

TEST_F(AuditCommand, TheShortSummaryHasTheBusiestGraphFirstAndTheEndOfAFailure) {
  const Finished many = measure({"--brief", "--profilers=none"},
                                {"start", "graphs:4", "graph:9", "launch:300", "graphs:4"});
  EXPECT_THAT(many.out,
              testing::ContainsRegex("\n\n- Real graph. Launching graph 5 [^-]*launched 300"));
  const Finished failed =
      run({kUseFakeDriver, "--brief", "--profilers=none", "--", "sh", "-c",
           R"("$0" start; echo Traceback; seq 8; echo KeyError; exit 1)", kGraphProgram});
  EXPECT_THAT(failed.out, AllOf(HasSubstr("output: Traceback"), HasSubstr("output: KeyError")));
}

}  // namespace
}  // namespace graphbench::test
