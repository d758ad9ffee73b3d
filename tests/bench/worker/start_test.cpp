// The account of a real program's start, on the fake driver.
#include <fmt/format.h>

#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

/// The test's own lines follow this one's, from line 2 on.
constexpr const char* kStartPrelude = R"(import ctypes, gc, os, subprocess, sys, time
cu, handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
out = ctypes.byref(handle)
def start(): return cu.cuInit(0) or cu.cuDevicePrimaryCtxRetain(out, 0)
def launch(): cu.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, None, None, None)
def capture():
    cu.cuStreamBeginCapture_v2(None, 0), launch(), cu.cuStreamEndCapture(None, out)
    cu.cuGraphInstantiateWithFlags(out, handle, ctypes.c_ulonglong())
def spin(seconds):
    end = time.time() + seconds
    while time.time() < end: pass
def steps():
    for _ in range(30): launch(), cu.cuCtxSynchronize()
)";

class ProgramStart : public UserProgramTest {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "Python cannot load a sanitized tap";
#endif
  }

  /// `command` is a subcommand with its flags.
  [[nodiscard]] Finished examine(const Arguments& command, const std::string& lines,
                                 const std::string& script = "") const {
    const std::string program = scratch.write("app.py", "from prelude import *\n" + lines);
    std::ignore = scratch.write("site-packages/prelude.py", kStartPrelude);
    std::ignore = scratch.write("site-packages/triton/runtime/build.py", R"(from prelude import *
def _build(path):
    spin(0.6)
    open(path, "w").write("code")
def load():
    path = os.environ["TRITON_CACHE_DIR"] + "/kernel"
    os.path.exists(path) or _build(path)
)");
    return run_program(Arguments{kGraphbench} + command +
                           Arguments{kUseFakeDriver, kUseFakeCupti,
                                     "--env=PYTHONPATH=" + scratch.path("site-packages"),
                                     "--env=TRITON_CACHE_DIR=" + scratch.path(""), "--",
                                     "/usr/bin/python3", program},
                       variables(script));
  }

  [[nodiscard]] Json audit(const Arguments& flags, const std::string& lines,
                           const std::string& script = "") const {
    const Finished finished = examine(Arguments{"audit", "--format=json"} + flags, lines, script);
    EXPECT_THAT(finished.err, Not(HasSubstr("Traceback")));
    return Json::parse(finished.out);
  }

  static double seconds_in(const Json& start, const std::string& part) {
    for (const Json& each : start.at("parts")) {
      if (each.at("name") == part) return each.at("seconds");
    }
    return 0;
  }

  static std::string first_finding(const Json& audit) {
    if (audit.at("findings").empty()) return "";
    const Json& first = audit.at("findings")[0];
    return fmt::format("{} at {}: {} {}", first.at("kind").get<std::string>(),
                       first.at("where").get<std::string>(), first.at("text").get<std::string>(),
                       first.at("advice").get<std::string>());
  }

  /// A library with that name, for the program to load.
  [[nodiscard]] std::string loads(const std::string& name) const {
    std::filesystem::copy_file(GRAPHBENCH_FAKES "/driver/libnvidia-ml.so.1", scratch.path(name));
    return "ctypes.CDLL(sys.path[0] + '/" + name + "')\n";
  }

  static constexpr const char* kCompiles =
      "from triton.runtime.build import load\nstart(), load(), steps()\n";
};

TEST_F(ProgramStart, HasEachPartUpToTheLineThatSaysReady) {
  const Json found = audit({"--once", "--ready=^up$"}, R"(start()
time.sleep(0.8)
spin(0.8)
subprocess.run(["timeout", "0.8", "sh", "-c", "while :; do :; done"])
print("up")
time.sleep(2)
)",
                           "cuInit=sleep:200");
  const Json& start = found.at("start");
  EXPECT_EQ(start.at("until"), "ready");
  EXPECT_GE(seconds_in(start, "cuInit"), 0.2);
  for (const char* part : {"sleeping", "python", "other_process"})
    EXPECT_GT(seconds_in(start, part), 0.4) << part << start;
  EXPECT_LT(seconds_in(start, "sleeping"), 1.6);
  EXPECT_THAT(start.dump(), HasSubstr(R"("where":"app.py:3")"));
}

TEST_F(ProgramStart, AuditAndDoctorBothNamePinningAndItsLine) {
  const std::string lines =
      "start()\ncu.cuMemHostAlloc(out, ctypes.c_size_t(2 << 30), 0)\nsteps()\n";
  EXPECT_THAT(first_finding(audit({"--once"}, lines, "cuMemHostAlloc=sleep:400")),
              testing::StartsWith("pinning at app.py:3, in <module>: 2.15 GB"));
  const Finished doctor = examine({"doctor", "--once", "--bundle=" + scratch.path("bundle.json")},
                                  lines, "cuMemHostAlloc=sleep:400");
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT(doctor.out, AllOf(testing::StartsWith("The start takes "), HasSubstr("\n  pinning "),
                                HasSubstr("1. 2.15 GB of host"), HasSubstr("- at app.py:3")));
  EXPECT_THAT(scratch.read("bundle.json"), AllOf(HasSubstr("pinning"), Not(HasSubstr("app.py:"))));
  EXPECT_EQ(run_program({kGraphbench, "report", scratch.path("bundle.json"),
                         "--out=" + scratch.path("page.html")})
                .status,
            0);
  EXPECT_THAT(scratch.read("page.html"), HasSubstr("The account of the start"));
}

TEST_F(ProgramStart, NamesGarbageCollectionBetweenCapturesAndGraphsThatAreNeverLaunched) {
  const Json found = audit({}, R"(start()
gc.disable(), gc.callbacks.append(lambda phase, _: phase == "start" and spin(0.1))
for _ in range(6):
    gc.collect()
    capture()
gc.callbacks.clear(), steps()
)",
                           "cuGraphInstantiate=sleep:30");
  EXPECT_THAT(first_finding(found),
              AllOf(testing::StartsWith("capture_pause at app.py:3: "), HasSubstr("6 captures"),
                    HasSubstr("collecting garbage")));
  EXPECT_THAT(found.at("findings").at(1).dump(),
              AllOf(HasSubstr("unused_graph"), HasSubstr("6 of the 6 graphs"),
                    HasSubstr("app.py:6"), HasSubstr("of memory")));
}

TEST_F(ProgramStart, NamesTheDriversCompilerAndTheSettingThatTheProgramMakesItself) {
  EXPECT_THAT(
      first_finding(audit({},
                          loads("libnvidia-ptxjitcompiler.so.1") +
                              "os.environ['CUDA_CACHE_DISABLE'] = '1'\nstart()\n"
                              "cu.cuModuleLoadData(out, b'ptx')\nsteps()\n",
                          "compile=spin_user:300")),
      AllOf(testing::StartsWith("jit at app.py:5, in <module>: PTX is compiled by the driver"),
            HasSubstr("Unset CUDA_CACHE_DISABLE")));
}

TEST_F(ProgramStart, WorkIsNvrtcsOnlyIfItsLineLoadsCodeThatNoLibraryHolds) {
  const std::string lines = loads("libnvrtc.so.13") + R"(import functools, hashlib, operator
start()
hashlib.pbkdf2_hmac("sha1", b"", b"", 600000)
calls = [functools.partial(hashlib.pbkdf2_hmac, "sha1", b"", b"", 600000),
         functools.partial(cu.cuModuleLoadData, out, b"code")]
list(map(operator.methodcaller("__call__"), calls))
)";
  const Json start = audit({"--once"}, lines).at("start");
  EXPECT_THAT(start.dump(),
              testing::ContainsRegex(R"("NVRTC","seconds":[^,]*,"where":"app.py:8")"));
  EXPECT_THAT(start.dump(), HasSubstr(R"("name":"app.py:5")"));
}

TEST_F(ProgramStart, AKernelThatCublasUnpacksIsNotCompiled) {
  const std::string lines = loads("libnvrtc.so.13") +
                            "start()\nctypes.CDLL('" GRAPHBENCH_FAKES
                            "/driver/libcublas.so.1').unpack_kernel(cu.cuModuleLoadData)\n";
  EXPECT_THAT(audit({"--once"}, lines).at("start").dump(),
              AllOf(HasSubstr(R"("name":"app.py:4")"), testing::Not(HasSubstr("NVRTC"))));
}

TEST_F(ProgramStart, PassesBeforeTheProgramIsReadyAreNoSteps) {
  const auto steps_of = [&](const std::string& lines) {
    return audit({"--once", "--ready=^up$"}, "start()\n" + lines).at("step").at("count");
  };
  EXPECT_EQ(steps_of("steps()\ntime.sleep(.2)\nprint('up')\n"), 0);
  // The first pass loads the kernel, so it is no step.
  EXPECT_EQ(steps_of("print('up')\ntime.sleep(1)\nsteps()\n"), 29);
  EXPECT_EQ(steps_of("steps(), steps()\ntime.sleep(.2)\nprint('up')\ntime.sleep(1)\nsteps()\n"),
            30);
}

TEST_F(ProgramStart, NamesAForkAfterTheStartOfCudaOnlyIfTheChildNeedsCuda) {
  const std::string lines = "cu.cuInit(0)\nsys.exit(os.wait()[1] != 0 if os.fork() else start())\n";
  EXPECT_THAT(first_finding(audit({"--once"}, lines, "cuInit=return:3@2")),
              testing::StartsWith("fork at app.py:2, in <module>: "));
  std::filesystem::remove(variables("").at("FAKE_LOG"));
  const Json report =
      Json::parse(examine({"doctor", "--once", "--format=json"}, lines, "cuInit=return:3@2").out);
  EXPECT_EQ(report.at("findings").size(), 1);
  EXPECT_EQ(report.at("findings").at(0).at("cause"), "fork");
  EXPECT_EQ(first_finding(audit({"--once"}, lines)), "");
}

TEST_F(ProgramStart, ColdRunsLeaveTheUsersCacheAloneAndSayWhatItSaves) {
  const Finished cold = examine({"audit", "--cold"}, kCompiles);
  EXPECT_EQ(cold.status, 1);
  EXPECT_THAT(cold.out,
              AllOf(HasSubstr("jit: "), HasSubstr("(warm)"),
                    HasSubstr("Triton is worth shipping: its 4.00 B in TRITON_CACHE_DIR")));
  EXPECT_FALSE(std::filesystem::exists(scratch.path("kernel")));

  const Finished plain = examine({"audit"}, kCompiles);
  EXPECT_EQ(plain.status, 0);
  EXPECT_THAT(plain.out, HasSubstr("Note: Triton compiled for "));

  const Finished rounds = examine({"--cold", "--profilers=none", "--benchmark_repetitions=2",
                                   "--benchmark_out=" + scratch.path("results.json")},
                                  kCompiles);
  EXPECT_THAT(rounds.out, HasSubstr("Triton is worth shipping"));
  for (const Json& row : rows("Program/Ready/profiler:none")) EXPECT_GT(row.at("real_time"), 6e5);
  EXPECT_EQ(context("graphbench_cold"), "true");
}

TEST_F(ProgramStart, ColdSaysWhichCacheTheProgramChoosesItself) {
  EXPECT_THAT(examine({"audit", "--cold"}, "os.environ['CUPY_CACHE_DIR'] = '.'\nstart()\n").out,
              HasSubstr("the program sets CUPY_CACHE_DIR itself"));
  EXPECT_THAT(
      examine({"audit", "--cold"}, R"(from triton.runtime.build import load
start()
os.environ["TRITON_CACHE_DIR"] = sys.path[0]
load(), cu.cuModuleLoadData(out, b"code"), steps()
)")
          .out,
      AllOf(HasSubstr("the program sets TRITON_CACHE_DIR itself"), Not(HasSubstr("none to ship"))));
}

TEST_F(ProgramStart, ACrashUnderFaulthandlerIsSeenAndASignalThatIsHandledIsNone) {
  const auto status_with = [&](const std::string& handler) {
    return examine({"audit", "--once", "--env=PYTHONFAULTHANDLER=1"}, R"(import signal
)" + handler + R"(
if os.fork() == 0: start(), steps(), os.kill(os.getpid(), signal.SIGSEGV), os._exit(0)
os.wait()
)")
        .out;
  };
  EXPECT_THAT(status_with(""), HasSubstr("SIGSEGV"));
  EXPECT_THAT(status_with("signal.signal(signal.SIGSEGV, lambda *_: 0)"),
              Not(HasSubstr("SIGSEGV")));
}

TEST_F(ProgramStart, AHangInACallAfterTheStopIsAFailure) {
  const Finished finished =
      examine({"audit", "--once", "--duration=2", "--timeout=2"}, R"(import signal
signal.signal(signal.SIGTERM, lambda *_: cu.cuMemcpyDtoH_v2(out, ctypes.c_ulonglong(), ctypes.c_size_t(4)))
start(), steps(), time.sleep(60)
)",
              "cuMemcpyDtoH=hang");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("cuMemcpyDtoH"));
}

TEST_F(ProgramStart, DoctorCallsNoServerHealthyThatNeverBecomesReady) {
  const Finished doctor =
      examine({"doctor", "--once", "--ready=^up$", "--timeout=3"}, "start()\ntime.sleep(100)\n");
  EXPECT_EQ(doctor.status, 1) << doctor.out;
  EXPECT_THAT(doctor.out, HasSubstr("never said that it was ready"));
  EXPECT_THAT(examine({"doctor", "--ready=up in \\d+"}, "").err, HasSubstr("write [0-9]"));
}

TEST_F(ProgramStart, DoctorStopsAServerOnceItIsReady) {
  const Finished doctor =
      examine({"doctor", "--once", "--ready=^up$"}, "start()\nprint('up')\ntime.sleep(100)\n");
  EXPECT_EQ(doctor.status, 0) << doctor.out;
  EXPECT_THAT(doctor.out, HasSubstr("until the program is ready"));
}

}  // namespace
}  // namespace graphbench::test
