// Nodes that are missing or stale, in fleet and in its Slurm job.
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class FleetCommand : public RunTest {
 protected:
  [[nodiscard]] int measure_node(const std::string& name, const std::string& script = "") const {
    std::filesystem::create_directory(scratch.path("fleet"));
    return run({kUseScriptedWorker, "--profilers=none", "--benchmark_repetitions=5",
                "--benchmark_out=" + scratch.path("fleet/" + name + ".json")},
               script)
        .status;
  }

  void SetUp() override {
    for (const char* name : {"n1.0", "n2.0", "n3.0", "n4.0"}) ASSERT_EQ(measure_node(name), 0);
  }

  [[nodiscard]] Finished fleet(const Arguments& flags = {}) const {
    return run_program(Arguments{kGraphbench, "fleet", scratch.path("fleet")} + flags,
                       {{"COLUMNS", "500"}});
  }
};

TEST_F(FleetCommand, ANodeThatHasLostItsDriverFailsDespiteItsOldFile) {
  EXPECT_THAT(fleet().out, HasSubstr("4 healthy"));
  ASSERT_EQ(measure_node("n2.0", "start=return:100"), 4);
  const Finished lost = fleet();
  EXPECT_EQ(lost.status, 1);
  EXPECT_THAT(lost.out, AllOf(HasSubstr("3 healthy"),
                              testing::ContainsRegex("n2.0.*stale.*cuInit returned 100")));
  ASSERT_EQ(measure_node("n2.0"), 0);
  EXPECT_EQ(fleet().status, 0);
}

TEST_F(FleetCommand, AnOldFileIsNotHealthyAndAnExpectedNodeMustHaveOne) {
  EXPECT_EQ(fleet({"--expect=n1,n2.0"}).status, 0);
  const Finished missing = fleet({"--expect=n1,n5,n2.1"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.out, AllOf(HasSubstr("n5\n  missing"), HasSubstr("n2.1\n  missing")));

  Json old = Json::parse(scratch.read("fleet/n3.0.json"));
  old["context"]["date"] = "2020-01-02T00:00:00+00:00";
  scratch.write("fleet/n3.0.json", old.dump());
  const Finished stale = fleet();
  EXPECT_EQ(stale.status, 3);
  EXPECT_THAT(stale.out, testing::ContainsRegex("n3.0.*stale: its run is of 2020"));
  EXPECT_EQ(fleet({"--since=2020-01-01"}).status, 0);
}

class FleetJob : public RunTest {
 protected:
  /// On the nodes of tests/fakes/fake_slurm.sh.
  [[nodiscard]] Finished submit(Environment slurm) const {
    std::filesystem::create_directory(scratch.path("bin"));
    for (const std::string name : {"scontrol", "squeue", "srun"})
      std::filesystem::create_symlink(GRAPHBENCH_SOURCE "/tests/fakes/fake_slurm.sh",
                                      scratch.path("bin/" + name));
    slurm.insert({{"PATH", scratch.path("bin") + ":/usr/bin:/bin"},
                  {"GRAPHBENCH", kGraphbench},
                  {"SLURM_JOB_ID", "7"},
                  {"SLURM_JOB_NODELIST", "n1,n2,n3"},
                  {"SLURMD_NODENAME", "n1"}});
    const std::string script = GRAPHBENCH_SOURCE "/analysis/ci/fleet.sbatch";
    return run_program({"bash", script, scratch.path("out"), kUseScriptedWorker, "--profilers=none",
                        "--benchmark_repetitions=5"},
                       slurm);
  }
};

TEST_F(FleetJob, MeasuresEveryGpuOfTheJobThoughSqueueFails) {
  const Finished finished = submit({{"SLURM_GPUS", "5"}});
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
  EXPECT_THAT(scratch.read("out/fleet.txt"), HasSubstr("5 healthy"));
  EXPECT_THAT(scratch.read("out/n3.2.json"), HasSubstr("GPU-2"));
}

TEST_F(FleetJob, BlamesOnlyTheNodeThatIsDead) {
  EXPECT_EQ(submit({{"FAKE_DEAD_NODE", "n2"}}).status, 1);
  EXPECT_THAT(scratch.read("out/fleet.txt"),
              AllOf(HasSubstr("4 healthy"), HasSubstr("n2.0\n  missing")));
}

}  // namespace
}  // namespace graphbench::test
