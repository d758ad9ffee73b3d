// The account of a start and its findings, from made-up traces and looks.
#include "analysis/trace/start_account.h"

#include <gmock/gmock.h>

#include <random>

#include "analysis/audit/start_findings.h"
#include "analysis/formats/audit_json.h"
#include "analysis/report/audit_text.h"
#include "analysis/trace/reducer.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;
using trace::Frame;
using trace::ThreadState;

using Frames = std::vector<Frame>;

Frame users_line(std::uint64_t line) {
  return {line, "<module>", "/work/serve.py"};
}

Frame in_package(const std::string& file, const std::string& function) {
  return {1, function, "/env/lib/python3.12/site-packages/" + file};
}

Frame import_frame() {
  return {1, "_find_and_load", "<frozen importlib._bootstrap>"};
}

/// Times are in milliseconds from the exec. A process's main thread has its pid.
class MadeUpStart : public testing::Test {
 protected:
  static constexpr Nanoseconds kExec = kSecond;
  static Nanoseconds at(double time) { return kExec + static_cast<Nanoseconds>(time * 1e6); }

  void call(int pid, std::string_view function, double from, double until, ThreadEvent event = {}) {
    event.function = find_function_id(function);
    event.began = at(from);
    event.ended = at(until);
    if (event.thread == 0) event.thread = pid;
    reducer(pid).add(event);
  }

  void start_cuda(int pid, double from) {
    call(pid, "driver_entered", from, from);
    call(pid, "cuInit", from, from + 10);
    call(pid, "cuDevicePrimaryCtxRetain", from + 10, from + 30);
  }

  void capture(int pid, double from, double until) {
    call(pid, "cuStreamBeginCapture", from, from);
    call(pid, "cuStreamEndCapture", until, until, {{.subject = 7}});
  }

  /// With no frames, the process has no Python.
  trace::HostState& seen(int pid, double from, double until, const Frames& frames,
                         ThreadState thread = ThreadState::running) {
    if (std::ranges::count(host.processes, pid, &trace::HostProcess::pid) == 0)
      host.processes.push_back({pid});
    trace::HostState state{at(from), at(until), "python", thread};
    if (!frames.empty()) state.stack = host.stacks.size();
    std::vector<std::uint32_t>& stack = host.stacks.emplace_back();
    for (const Frame& frame : frames) {
      stack.push_back(static_cast<std::uint32_t>(host.frames.size()));
      host.frames.push_back(frame);
    }
    return std::ranges::find(host.processes, pid, &trace::HostProcess::pid)
        ->states.emplace_back(state);
  }

  trace::Reducer& reducer(int pid) {
    return reducers.try_emplace(pid, trace::ReducerOptions{.keeps_calls = true}).first->second;
  }

  const Audit& examine(double ready) {
    trace::ProgramRun run{{}, {1, {kExec}, {at(ready)}, is_ready ? at(ready) : 0}, host, output};
    for (auto& [pid, each] : reducers)
      run.processes.push_back(each.finish({.pid = pid, .forks = forks}));
    evidence = {};
    evidence.add_run(std::move(run));
    return reexamine();
  }

  const Audit& reexamine() {
    return audit = audit::examine_start(
               evidence, [](const auto&, const auto&) { return audit::SourceLines(); });
  }

  [[nodiscard]] std::map<std::string, double> parts() const {
    std::map<std::string, double> times;
    for (const PartOfStart& part : audit.start.parts) times[part.name] = part.time / 1e6;
    return times;
  }

  [[nodiscard]] std::map<std::string, double> details(StartPart part) const {
    std::map<std::string, double> times;
    for (const StartDetail& each : audit.start.find(part).details)
      times[each.name] = each.time / 1e6;
    return times;
  }

  [[nodiscard]] std::vector<std::string> kinds() const {
    std::vector<std::string> all;
    for (const AuditFinding& each : audit.start_findings) all.push_back(each.kind);
    return all;
  }

  void compile_with_triton() {
    start_cuda(1, 0);
    seen(1, 0, 900, {in_package("triton/backends/nvidia/compiler.py", "make_llir"), users_line(9)});
    examine(1000);
  }

  std::map<int, trace::Reducer> reducers;
  trace::HostLog host;
  bool is_ready = true;
  std::uint32_t forks = 0;
  std::optional<std::string> output;
  audit::Evidence evidence;
  Audit audit;
};

TEST_F(MadeUpStart, HostTimeGoesToWhereTheProgramWas) {
  const Frame torch = in_package("torch/__init__.py", "<module>");
  const Frame compile = in_package("torch/_dynamo/convert_frame.py", "_compile");
  seen(1, 0, 100,
       {in_package("numpy/__init__.py", "<module>"), import_frame(), torch, import_frame(),
        users_line(1)});
  seen(1, 100, 160, {users_line(2)});
  seen(1, 160, 200, {in_package("transformers/a.py", "load"), users_line(3)});
  seen(1, 200, 250, {users_line(4)}).bytes_read = 100 << 20;
  seen(1, 250, 270, {users_line(4)}, ThreadState::waits_for_disk);
  seen(1, 270, 300, {users_line(5)}).collects_garbage = true;
  seen(1, 300, 400, {users_line(6)}, ThreadState::asleep);
  seen(1, 400, 450, {compile, users_line(7)}, ThreadState::asleep);
  seen(1, 450, 460, {in_package("sympy/__init__.py", "<module>"), import_frame(), compile});
  start_cuda(1, 130);
  examine(470);
  EXPECT_THAT(parts(),
              UnorderedElementsAre(Pair("imports", 110), Pair("cuInit", 10), Pair("context", 20),
                                   Pair("python", 70), Pair("reading_files", 70),
                                   Pair("garbage_collection", 30), Pair("sleeping", 100),
                                   Pair("compiling", 50), Pair("unexplained", 10)));
  EXPECT_THAT(details(StartPart::imports), ElementsAre(Pair("sympy", 10), Pair("torch", 100)));
  EXPECT_THAT(details(StartPart::python),
              ElementsAre(Pair("serve.py:2", 30), Pair("transformers", 40)));
  EXPECT_EQ(audit.start.find(StartPart::compiling).details.at(0).where, "serve.py:7");
}

TEST_F(MadeUpStart, AnotherThreadsCallCountsOnlyWhileTheMainThreadWaits) {
  start_cuda(1, 0);
  seen(1, 30, 100, {users_line(1)});
  seen(1, 100, 200, {users_line(2)}, ThreadState::waits_for_thread);
  call(1, "cuMemHostAlloc", 50, 150, {.thread = 8});
  call(1, "cuMemHostAlloc", 60, 180, {.thread = 9});
  call(1, "cuEventSynchronize", 30, 200, {.thread = 10});
  examine(200);
  EXPECT_EQ(parts().at("pinning"), 80);
  EXPECT_EQ(parts().at("python"), 90);
}

TEST_F(MadeUpStart, ThePathGoesThroughTheLauncherTheLateRankAndItsChildren) {
  seen(1, 0, 100, {in_package("torch/__init__.py", "<module>"), import_frame()});
  seen(1, 100, 1000, {users_line(1)}, ThreadState::asleep);
  start_cuda(2, 100);
  call(2, "cuStreamSynchronize", 130, 1000);
  start_cuda(3, 100);
  call(3, "cuMemcpyHtoD", 130, 300, {{.amount = 1 << 30}});
  seen(3, 300, 900, {users_line(8)}, ThreadState::asleep);
  call(3, "cuStreamSynchronize", 900, 1000);
  seen(4, 300, 700, {}).name = "ptxas";
  seen(5, 700, 900, {}).name = "tar";
  examine(1000);
  EXPECT_THAT(parts(), UnorderedElementsAre(Pair("imports", 100), Pair("cuInit", 10),
                                            Pair("context", 20), Pair("copying", 270),
                                            Pair("compiling", 400), Pair("other_process", 200)));
  EXPECT_EQ(audit.start_findings.at(0).where, "serve.py:8");
}

TEST_F(MadeUpStart, APauseIsAGapThatRecursBetweenCaptures) {
  start_cuda(1, 0);
  seen(1, 30, 5100, {users_line(1)});
  seen(1, 5100, 5600, {users_line(2)}).collects_garbage = true;
  capture(1, 90, 100);
  for (const double from : {5100, 5250, 5400, 5550}) capture(1, from, from + 10);
  examine(5600);
  EXPECT_EQ(parts().at("capture_pauses"), 420);
  EXPECT_EQ(parts().at("capture"), 10);
  EXPECT_EQ(parts().at("python"), 5060);
  ASSERT_THAT(kinds(), ElementsAre("capture_pause"));
  EXPECT_EQ(audit.start_findings[0].where, "serve.py:2");
  EXPECT_THAT(audit.start_findings[0].advice, HasSubstr("gc.freeze()"));
}

TEST_F(MadeUpStart, OnlyALoadThatBurnsUserTimeBesideTheDriversCompilerIsCompiling) {
  start_cuda(1, 0);
  const auto load = [&](double from, std::uint8_t flags, std::uint64_t user) {
    call(1, "cuModuleLoadData", from, from + 200, {{.flags = flags}});
    call(1, "cpu_time", from + 200, from + 200, {{.object = user * kMillisecond}});
  };
  load(100, 0, 190);
  load(300, TraceEvent::kHasDriversCompiler, 20);
  load(500, TraceEvent::kHasDriversCompiler, 190);
  reducer(1).add_note("setting.CUDA_CACHE_DISABLE=1");
  examine(700);
  EXPECT_EQ(parts().at("modules"), 400);
  EXPECT_THAT(details(StartPart::compiling), ElementsAre(Pair("the driver", 200)));
  EXPECT_THAT(audit.start_findings.at(0).advice, testing::StartsWith("Unset CUDA_CACHE_DISABLE"));
}

TEST(CallSpans, MoreLaunchesThanTheLogKeepsAreOneSpan) {
  const std::size_t calls = trace::CallLog::kMostCalls + 1000;
  ThreadEvent launch{{.function = function_id("cuLaunchKernel")}, 1};
  trace::CallSpans spans;
  for (std::size_t each = 0; each < calls; ++each) {
    launch.began = launch.ended + 2 * kMicrosecond;
    launch.ended = launch.began + kMicrosecond;
    spans.add(launch);
  }
  ASSERT_EQ(spans.calls().size(), 1);
  EXPECT_EQ(spans.calls()[0].ended, launch.ended);
}

TEST_F(MadeUpStart, CompilingIsAFindingUnlessTheCacheSparesTheSecondRun) {
  compile_with_triton();
  ASSERT_THAT(kinds(), ElementsAre("jit"));
  evidence.second_start = audit.start;
  EXPECT_THAT(reexamine().start_findings.at(0).text, HasSubstr("by Triton, in each start"));
  evidence.second_start = StartAccount();
  EXPECT_THAT(reexamine().start_findings, IsEmpty());
  EXPECT_THAT(audit.notes, ElementsAre(HasSubstr("Triton compiled for 870 ms")));
}

TEST_F(MadeUpStart, AColdAndAWarmStartAreStoredAndShownSideBySide) {
  compile_with_triton();
  evidence.warm_start = {{kUntilReady, {{"compiling", 70e6, {{"Triton", 70e6}}}}},
                         {{"TRITON_CACHE_DIR", 2e6}, {"CUPY_CACHE_DIR", 0}}};
  const std::string text = report::audit_text(reexamine(), 200);
  EXPECT_THAT(text,
              AllOf(HasSubstr("takes 1.00 s (cold) and 70.0 ms (warm), until the program is"),
                    testing::ContainsRegex("compiling +870 ms +70.0 ms +Triton 870 ms at serve"),
                    HasSubstr("Triton is worth shipping: its 2.00 MB in TRITON_CACHE_DIR "
                              "save 800 ms.")));
  const std::optional<Audit> stored = stored_audit(our_run({}, {{kAuditKey, audit_fact(audit)}}));
  EXPECT_EQ(report::audit_text(stored.value_or(Audit()), 200), text);
}

TEST_F(MadeUpStart, AForkIsBlamedOnlyIfAChildCouldNotUseCuda) {
  forks = 1;
  output = "KeyError: 'weights'";
  start_cuda(1, 0);
  EXPECT_THAT(examine(100).start_findings, IsEmpty());
  reducers.clear();
  output = "RuntimeError: Cannot re-initialize CUDA in forked subprocess";
  start_cuda(1, 0);
  examine(100);
  EXPECT_THAT(kinds(), ElementsAre("fork"));
}

TEST_F(MadeUpStart, GraphsAreUnusedOnlyOnceTheProgramHasHadWork) {
  for (const bool stops_when_ready : {true, false}) {
    is_ready = stops_when_ready;
    reducers.clear();
    start_cuda(1, 0);
    reducer(1).add_note("graph.5=a\n1");
    call(1, "cuGraphInstantiate", 100, 400, {{.subject = 1, .amount = 5, .detail = 1}});
    EXPECT_EQ(examine(500).start_findings.size(), stops_when_ready ? 0 : 1);
  }
  EXPECT_EQ(audit.start_findings.at(0).kind, "unused_graph");
  EXPECT_EQ(audit.start_findings.at(0).lost, 300e6);
}

TEST_F(MadeUpStart, ThePartsSumToTheWholeHoweverThingsOverlap) {
  constexpr std::array kFunctions = {"cuLaunchKernel",       "cuStreamSynchronize", "cuMemAlloc",
                                     "cuStreamBeginCapture", "cuStreamEndCapture",  "cuMemcpy",
                                     "cuModuleLoadData"};
  std::mt19937 random(30);
  const auto below = [&](unsigned most) { return static_cast<int>(random() % most); };
  for (int trial = 0; trial < 50; ++trial) {
    reducers.clear();
    host = {};
    for (int pid = 1; pid <= 4; ++pid) {
      if (pid < 4) start_cuda(pid, below(50));
      for (int each = 0; each < 30 && pid < 4; ++each) {
        const int from = below(400);
        call(pid, kFunctions.at(below(kFunctions.size())), from, from + below(40),
             {{.flags = TraceEvent::kCompiledAtRunTime}, pid + 10 * below(3)});
      }
      for (int from = below(100), until = 0; from < 350; from = until) {
        until = from + 1 + below(60);
        seen(pid, from, until, Frames(below(2), users_line(from)),
             static_cast<ThreadState>(below(4)));
      }
    }
    const int ready = 1 + below(450);
    EXPECT_EQ(examine(ready).start.total(), ready * 1e6) << trial;
    for (const PartOfStart& part : audit.start.parts) EXPECT_GT(part.time, 0) << trial;
  }
}

}  // namespace
}  // namespace graphbench::test
