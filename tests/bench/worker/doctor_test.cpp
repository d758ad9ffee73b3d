// The real doctor and the real worker, on a test-only driver and a made-up /proc and /sys.
#include <sys/utsname.h>

#include <csignal>

#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

const Arguments kWatchProgram = {"--", kFakeProgram};

class Doctor : public RunTest {
 protected:
  void SetUp() override {
    scratch.write("host/dev/kmsg", "");
    scratch.write("cache/index", "");
    std::filesystem::create_directory(scratch.path("tmp"));
  }

  void TearDown() override {
    RunTest::TearDown();
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path("tmp")));
  }

  [[nodiscard]] Environment machine(const std::string& script, Environment more = {}) const {
    more.merge(variables(script));
    more.merge(Environment{{"GRAPHBENCH_HOST_ROOT", scratch.path("host")},
                           {"HOME", scratch.path()},
                           {"TMPDIR", scratch.path("tmp")}});
    return more;
  }

  int examine(const std::string& script, const Arguments& flags = {}, Environment more = {}) {
    const Finished finished =
        run_program(Arguments{kGraphbench, "doctor", "--format=json", kUseFakeDriver} + flags,
                    machine(script, std::move(more)));
    report = Json::parse(finished.out);
    return finished.status;
  }

  [[nodiscard]] std::vector<std::string> causes(const char* list = "findings") const {
    std::vector<std::string> names;
    for (const Json& each : report.at(list)) names.push_back(each.at("cause"));
    return names;
  }

  [[nodiscard]] std::string finding() const { return report.at("findings").at(0).dump(); }

  [[nodiscard]] Json seconds_in(const std::string& phase) const {
    for (const Json& each : report.at("phases")) {
      if (each.at("phase") == phase) return each.at("seconds");
    }
    return "absent";
  }

  Json report;
};

TEST_F(Doctor, CallsAHealthyMachineHealthyAndSaysWhatItCouldNotRead) {
  scratch.write("host/dev/kmsg", "4,1,1000,-;NVRM: Xid (PCI:0000:4f:00): 119, pid=1, name=a\n");
  scratch.write("host/proc/driver/nvidia/version", "NVIDIA UNIX Open Kernel Module  580.1.2  x");
  EXPECT_EQ(examine(""), 0);
  EXPECT_EQ(report.at("verdict"), "healthy");
  EXPECT_THAT(report.at("notes").dump(), AllOf(HasSubstr("Xid 119"), HasSubstr("not blamed")));
  const Json& facts = report.at("machine");
  EXPECT_EQ(facts.at("facts").at("kernel_module_kind"), "open");
  EXPECT_EQ(facts.at("gpus").at(0).at("gpu_pci_address"), "0000:4f:00.0");
  EXPECT_EQ(facts.at("unread").at("gpu_mig"), "nvmlDeviceGetMigMode: Fake Error");
  EXPECT_TRUE(arrived_in_order("exit", "nvmlInit"));  // the first start ran alone
}

TEST_F(Doctor, TellsUserCpuFromSystemCpuFromSleep) {
  const std::map<std::string, std::string> expected = {
      {"spin_user", "The time is (user|part|spent waiting for a) CPU"},
      {"spin_system", "The time is (system|part|spent waiting for a) CPU"},
      {"sleep", "The time is spent sleeping inside Context"}};
  for (const auto& [action, words] : expected) {
    EXPECT_EQ(examine("cuDevicePrimaryCtxRetain=" + action + ":1300", {"--once"}), 1);
    EXPECT_THAT(finding(), testing::ContainsRegex(words));
    Json thread;
    for (const Json& view : report.at("starts").at(0).at("threads")) {
      if (view.at("phase") == "Context" && view.at("samples") > thread["samples"]) thread = view;
    }
    EXPECT_EQ(thread.at("state"), action == "sleep" ? "S" : "R");
    if (action == "sleep") continue;
    EXPECT_EQ(thread.at("user_seconds") > thread.at("system_seconds"), action == "spin_user");
  }
}

TEST_F(Doctor, SeesAWaitOnTheMpsSocket) {
  scratch.write("mps/control", "");
  EXPECT_EQ(
      examine("cuInit=socket:1300", {"--once"}, {{"CUDA_MPS_PIPE_DIRECTORY", scratch.path("mps")}}),
      1);
  if (report.at("machine").at("unread").contains("thread_syscall"))
    GTEST_SKIP() << "no system calls in /proc";
  EXPECT_THAT(causes(), ElementsAre("mps"));
  EXPECT_THAT(finding(), HasSubstr("recvfrom(socket)"));
}

TEST_F(Doctor, NamesOneSlowGpuOfEight) {
  EXPECT_EQ(examine("gpu5=sleep:1400", {"--slow=0.6"}, {{"FAKE_GPUS", "8"}}), 1);
  EXPECT_THAT(causes(), ElementsAre("slow_gpu"));
  EXPECT_THAT(finding(), HasSubstr("GPU 5 (0000:54:00.0) is slow"));
}

TEST_F(Doctor, ShowsThatPersistenceIsTheCause) {
  EXPECT_EQ(examine("unheld=sleep:1000;persistence=return:1", {"--slow=0.8"}), 1);
  EXPECT_THAT(causes(), ElementsAre("persistence"));
}

TEST_F(Doctor, AHolderThatDiesRulesNothingOut) {
  EXPECT_EQ(examine("unheld=sleep:500;persistence=return:1;cuMemGetInfo=exit:1", {"--slow=0.4"}),
            1);
  EXPECT_THAT(causes("not_ruled_out"), Contains("persistence"));
}

TEST_F(Doctor, DescribesAStallUnderADriverWideLockAndDoesNotAdvisePersistence) {
  EXPECT_EQ(examine("cuInit=lock;cuInit=spin_system:1400;nvmlInit=lock;cuMemGetInfo=lock",
                    {"--budget=18", "--slow=0.6"}, {{"FAKE_GPUS", "8"}}),
            1);
  ASSERT_THAT(causes(), ElementsAre("unknown"));
  // On a busy machine the spin gets only part of a CPU, but it never sleeps.
  EXPECT_THAT(finding(),
              AllOf(testing::ContainsRegex(
                        "CPU( and part waiting)? inside cuInit, and blocks other processes"),
                    HasSubstr("NVML was blocked too"), HasSubstr("running was blocked too"),
                    Not(HasSubstr("ersistence"))));
  EXPECT_THAT(causes("ruled_out"), AllOf(Contains("persistence"), Contains("jit")));
  EXPECT_THAT(report.at("not_tried"), Not(IsEmpty()));
}

TEST_F(Doctor, NamesTooManyConnections) {
  EXPECT_EQ(examine("connections32=sleep:500", {}, {{"CUDA_DEVICE_MAX_CONNECTIONS", "32"}}), 1);
  EXPECT_THAT(causes(), ElementsAre("connections"));
}

TEST_F(Doctor, AHangEndsWithTheBudget) {
  EXPECT_EQ(examine("cuInit=hang;nvmlInit=hang", {"--budget=2"}), 1);
  EXPECT_THAT(finding(), HasSubstr("cuInit took at least"));
  EXPECT_EQ(report.at("starts").size(), 1);
  EXPECT_THAT(report.at("machine").at("unread").at("nvml"), HasSubstr("hung"));
}

TEST_F(Doctor, ExplainsEachStartUpError) {
  const std::vector<std::tuple<int, int, const char*>> errors = {{100, 4, "CUDA_VISIBLE_DEVICES"},
                                                                 {34, 4, "stubs folder"},
                                                                 {802, 1, "fabricmanager"},
                                                                 {803, 1, "reboot"},
                                                                 {3, 1, "uvm_disable_hmm"},
                                                                 {999, 1, "/dev/nvidia-uvm"},
                                                                 {123, 1, "not known"}};
  for (const auto& [code, status, words] : errors) {
    EXPECT_EQ(examine("cuInit=return:" + std::to_string(code)), status) << code;
    EXPECT_EQ(causes().size(), 1);
    EXPECT_THAT(finding(), HasSubstr(words));
  }
  scratch.write("broken/libcuda.so.1", "not a library");
  EXPECT_EQ(examine("", {"--driver=" + scratch.path("broken")}), 4);
  EXPECT_THAT(causes(), ElementsAre("no_library"));
}

TEST_F(Doctor, SplitsAProgramsStartAndRunsItAgainOnlyIfThatIsLong) {
  EXPECT_EQ(examine("imports=sleep:1200;cuInit=sleep:100;cuDevicePrimaryCtxRetain=sleep:200;"
                    "cuLaunchKernel=sleep:300;work=sleep:400",
                    kWatchProgram),
            0);
  EXPECT_EQ(report.at("verdict"), "healthy");
  const std::map<std::string, double> least = {
      {"BeforeDriver", 1.2}, {"cuInit", 0.1}, {"Context", 0.2}, {"ModuleLoad", 0.3}, {"Rest", 0.4}};
  double sum = 0;
  for (const auto& [phase, seconds] : least) {
    EXPECT_GE(seconds_in(phase).get<double>(), seconds) << phase;
    sum += seconds_in(phase).get<double>();
  }
  EXPECT_NEAR(sum, report.at("starts").at(0).at("seconds").get<double>(), 1e-6);
  EXPECT_EQ(arrivals("imports").size(), 2);
  EXPECT_EQ(examine("", kWatchProgram), 0);
  EXPECT_EQ(arrivals("imports").size(), 3);
}

TEST_F(Doctor, SaysFirstWhereAProgramsTimeWentAndHowOftenItWillRunIt) {
  const std::string framework = scratch.path("libtorch_cuda.so");
  std::filesystem::copy_file(GRAPHBENCH_FAKES "/driver/libnvidia-ml.so.1", framework);
  const Finished finished = run_program(
      Arguments{kGraphbench, "doctor", kUseFakeDriver} + kWatchProgram + Arguments{framework},
      machine("imports=sleep:1200"));
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out,
              AllOf(testing::StartsWith("The start takes "), HasSubstr("The PyTorch program has "),
                    HasSubstr("libraries of"), HasSubstr("1 module of 3.02 kB")));
  EXPECT_LT(finished.err.find("up to 1 more time"), finished.err.find("start 'again'"));

  const std::string graphs = GRAPHBENCH_FAKES "/graph_program";
  EXPECT_THAT(run_program({kGraphbench, "doctor", kUseFakeDriver, "--", graphs, "start", "graph:1",
                           "graph:2"},
                          machine("cuGraphInstantiate=sleep:40"))
                  .out,
              HasSubstr("instantiating and uploading"));
}

TEST_F(Doctor, NamesALateRankButNotALaterProcessOfNoLauncher) {
  const auto launch = [&](const std::string& variable) {
    return examine(
        "", {"--slow=0.8", "--", "sh", "-c", R"(env $1=0 "$0" & sleep 1.6; env $1=1 "$0"; wait)",
             kFakeProgram, variable});
  };
  EXPECT_EQ(launch("RANK"), 1);
  EXPECT_THAT(causes(), ElementsAre("straggler"));
  EXPECT_THAT(finding(), AllOf(HasSubstr("Rank 1"), HasSubstr("late in 2 of 2")));
  EXPECT_EQ(launch("OTHER"), 0);
  EXPECT_EQ(report.at("starts").at(0).at("processes").size(), 2);
}

TEST_F(Doctor, AStartThatOutlastsTheBudgetIsNeverHealthy) {
  for (const std::string which : {"", "@2"}) {
    EXPECT_EQ(examine("cuInit=hang" + which, {"--budget=1", "--slow=5"}), 3);
    EXPECT_EQ(report.at("verdict"), "incomplete");
    scratch.write("arrivals", "");
  }
}

TEST_F(Doctor, ItsBundleBecomesAPageAndIsNoRun) {
  const std::string bundle = scratch.path("bundle.json");
  ASSERT_EQ(examine("cuInit=return:802", {"--bundle=" + bundle, "--env=CUDA_X=<script>"}), 1);
  const auto page_of = [&](const Arguments& files) {
    const Finished finished =
        run_program(Arguments{kGraphbench, "report", "--out=" + scratch.path("page.html")} + files);
    return finished.status == 0 ? scratch.read("page.html") : finished.err;
  };
  EXPECT_THAT(page_of({bundle, kStandardRun}),
              AllOf(HasSubstr("nvidia-fabricmanager"), HasSubstr("Graph/LaunchCall"),
                    HasSubstr("&lt;script"), Not(HasSubstr("<script"))));
  EXPECT_THAT(page_of({GRAPHBENCH_SOURCE "/tests/data/release1/doctor.json"}),
              HasSubstr("MAX_CONNECTIONS=32 slows"));
  EXPECT_THAT(page_of({scratch.write(
                  "log.json", "\xef\xbb\xbfgraphbench: start\r\n" + scratch.read("bundle.json"))}),
              HasSubstr("nvidia-fabricmanager"));
  EXPECT_THAT(page_of({scratch.write("cut.json", scratch.read("bundle.json").substr(0, 900))}),
              HasSubstr("cut.json: line"));
  EXPECT_THAT(run_program({kGraphbench, "compare", bundle, bundle}).err,
              HasSubstr("only report shows it"));
}

TEST_F(Doctor, NamesAProgramsColdJitAndThenItsDisabledCache) {
  const Environment cache = {{"CUDA_CACHE_PATH", scratch.path("cache")}};
  EXPECT_EQ(examine("compile=spin_user:700", kWatchProgram, cache), 1);
  EXPECT_THAT(causes(), ElementsAre("jit"));
  EXPECT_EQ(report.at("findings").at(0).at("basis"), "shown");
  EXPECT_EQ(examine("compile=spin_user:700", kWatchProgram, cache), 0);
  EXPECT_EQ(examine("compile=spin_user:700", kWatchProgram, {{"CUDA_CACHE_DISABLE", "1"}}), 1);
  EXPECT_THAT(causes(), ElementsAre("jit_cache"));
}

TEST_F(Doctor, NamesAProgramsEagerLoadingBehindALauncher) {
  EXPECT_EQ(examine("eager=sleep:700", {"--", "sh", "-c", "\"$0\"; true", kFakeProgram},
                    {{"CUDA_MODULE_LOADING", "EAGER"}}),
            1);
  EXPECT_THAT(causes(), ElementsAre("eager_loading"));
}

TEST_F(Doctor, APhaseThatWasNotObservedIsUnknown) {
  EXPECT_EQ(examine("", {"--", "env", "-i", GRAPHBENCH_FAKES "/rpath_program"}), 3);
  EXPECT_EQ(report.at("verdict"), "incomplete");
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("container"));
  EXPECT_TRUE(seconds_in("cuInit").is_null());

  EXPECT_EQ(examine("imports=hang", Arguments{"--budget=1"} + kWatchProgram), 3);
  EXPECT_THAT(report.at("notes").dump(), AllOf(HasSubstr("ran out"), Not(HasSubstr("container"))));

  EXPECT_EQ(examine("cuInit=sleep:1200", {"--once", "--", "true"}), 1);
  EXPECT_TRUE(seconds_in("BeforeDriver").is_null());
  EXPECT_THAT(finding(), HasSubstr("in graphbench's own start"));
}

TEST_F(Doctor, AProgramThatMakesNoContextIsNotSaidToHaveStartedCuda) {
  const Finished finished =
      run_program(Arguments{kGraphbench, "doctor", kUseFakeDriver} + kWatchProgram,
                  machine("initialized=exit:0"));
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("not seen to create a context"), Not(HasSubstr("CUDA starts in"))));
}

TEST_F(Doctor, AProgramThatGoesOnIsStoppedAndOneThatHangsInCudaIsReported) {
  EXPECT_EQ(examine("work=hang", Arguments{"--timeout=2"} + kWatchProgram), 0);
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("was stopped"));
  EXPECT_EQ(examine("cuModuleLoadData=hang", Arguments{"--timeout=2", "--once"} + kWatchProgram),
            1);
  EXPECT_THAT(finding(), HasSubstr("ModuleLoad took at least"));
}

TEST_F(Doctor, AProgramsFailureIsExplainedByOurOwnStart) {
  EXPECT_EQ(examine("cuInit=return:802", kWatchProgram), 1);
  EXPECT_THAT(causes(), ElementsAre("error_802", "command_failed"));
  EXPECT_EQ(examine("work=return:7", kWatchProgram), 1);
  EXPECT_THAT(finding(), AllOf(HasSubstr("status 7"), HasSubstr("own start of CUDA works")));
}

TEST_F(Doctor, TheBundleHasNoNamesAndNoOtherVariables) {
  utsname system{};
  ASSERT_EQ(uname(&system), 0);
  examine("", {"--bundle=" + scratch.path("bundle.json")},
          {{"USER", "marguerite"},
           {"SECRET_TOKEN", "hunter2"},
           {"NVIDIA_API_KEY", "hunter3"},
           {"CUDA_HOME", std::string("/data/marguerite/") + system.nodename + "/cuda"}});
  const std::string bundle = scratch.read("bundle.json");
  EXPECT_THAT(bundle,
              AllOf(Not(HasSubstr("marguerite")), Not(HasSubstr("hunter")), HasSubstr("Healthy")));
  const Json facts = Json::parse(bundle).at("machine").at("facts");
  EXPECT_EQ(facts.at("env_CUDA_HOME"), "/data/<user>/<host>/cuda");
  EXPECT_EQ(facts.at("host_name"), "<host>");
}

TEST_F(Doctor, AnInterruptStillGivesTheReport) {
  Program doctor({kGraphbench, "doctor", kUseFakeDriver}, machine("cuInit=hang@2"));
  ASSERT_TRUE(eventually([&] { return arrivals("cuInit").size() == 2; }));
  ASSERT_EQ(kill(doctor.pid(), SIGINT), 0);
  const Finished finished = doctor.wait();
  EXPECT_EQ(finished.status, 130);
  EXPECT_THAT(finished.out, HasSubstr("interrupted by SIGINT"));
}

TEST_F(Doctor, NamesTheCallInWhichAProgramCrashed) {
  EXPECT_EQ(examine("cuModuleLoadData=segv@1", kWatchProgram), 1);
  EXPECT_THAT(finding(), HasSubstr("crashed in phase ModuleLoad: SIGSEGV"));
}

TEST_F(Doctor, ASystemErrorMidwayStillGivesTheReport) {
  // The experiment with a private JIT cache is the first to need a temporary folder.
  EXPECT_EQ(examine("cuModuleLoadData=sleep:300", {"--slow=0.2"}, {{"TMPDIR", "/no/such"}}), 2);
  EXPECT_THAT(report.at("notes").dump(), HasSubstr("TMPDIR, /no/such: No such file"));
  EXPECT_THAT(finding(), HasSubstr("inside ModuleLoad"));
}

TEST_F(Doctor, RefusesBadUsageBeforeAnyStart) {
  for (const Arguments& flags :
       std::vector<Arguments>{{"--"},
                              {"--", "no-such-program"},
                              {"--budget=0"},
                              {"python"},
                              {"--bundle=" + scratch.path("absent/bundle.json")}}) {
    EXPECT_EQ(
        run_program(Arguments{kGraphbench, "doctor", kUseFakeDriver} + flags, machine("")).status,
        2)
        << flags.back();
  }
  EXPECT_THAT(arrivals("cuInit"), IsEmpty());
}

}  // namespace
}  // namespace graphbench::test
