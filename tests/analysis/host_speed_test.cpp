// Verdicts on real runs whose host, or only whose controls, changed speed.
#include <gmock/gmock.h>

#include "analysis/formats/run_reader.h"
#include "analysis/trends/history.h"
#include "model/program.h"
#include "tests/harness/repeats.h"
#include "tests/harness/scratch.h"

namespace graphbench::test {
namespace {

std::vector<Runs> unprofiled_runs(const std::string& archive) {
  std::vector<Runs> runs = read_archive(GRAPHBENCH_SOURCE "/results/h200/580.178.04/" + archive);
  for (Runs& run : runs)
    std::erase_if(run.series, [](const Series& row) { return row.metric.profiler != kNoProfiler; });
  return runs;
}

/// The gate of `compare`, and that of a history in which `next` follows four runs like `base`.
std::array<Gate, 2> gates_of_pair_and_history(const Runs& base, const Runs& next) {
  std::vector<RunDigest> digests(4, make_digest("", base));
  digests.push_back(make_digest("", next));
  return {compare(base, next, {}).gate, judge_history(std::move(digests), {}).gate};
}

TEST(HostSpeed, AHostThatChangesSpeedBetweenRunsRaisesNoAlarm) {
  for (const char* archive : {"repeated-two-speeds.tar.xz", "repeated-with-full.tar.xz"}) {
    const Tally tally = compare_repeats(sorted_by_host_speed(unprofiled_runs(archive))).whole;
    EXPECT_EQ(tally.failed, 0) << archive;
    EXPECT_LE(tally.not_judged_share(), 0.1) << archive;
  }
}

TEST(HostSpeed, LoadOnTheOtherCoresFailsNoUnchangedRun) {
  for (const char* archive :
       {"repeated-under-load.tar.xz", "standard-under-load.tar.xz", "noisy-control/1.tar.xz",
        "noisy-control/2.tar.xz", "noisy-control/3.tar.xz"})
    EXPECT_EQ(compare_repeats(unprofiled_runs(archive)).whole.failed, 0) << archive;
}

TEST(HostSpeed, ControlsThatDisagreeFailNoUnchangedRun) {
  // In the first run the control of memory was a quarter faster than the other control suggests.
  std::vector<Runs> runs = unprofiled_runs("repeated-busy.tar.xz");
  EXPECT_EQ(compare_repeats(runs).whole.failed, 0);
  const auto is_large = [](const Metric& metric) {
    return metric.is_large() && metric.case_name == "Graph/LaunchCall";
  };
  Planted{is_large, 2}.apply(runs[0]);
  EXPECT_EQ(compare(runs[2], runs[0], {}).gate, Gate::fail);
}

TEST(HostSpeed, RowsInWhichTheHostFeedsTheGpuMayMoveWithoutTheirControls) {
  const std::vector<Runs> runs = unprofiled_runs("repeated-quiet-and-loaded.tar.xz");
  const Tally unchanged = compare_repeats(runs).whole;
  EXPECT_EQ(unchanged.failed + unchanged.not_judged, 0);
  for (const std::string name : {"Graph/FirstLaunch", "Stream/RoundTrip"}) {
    Runs next = runs[4];
    Planted{[&](const Metric& metric) { return metric.case_name == name; }, 1.5}.apply(next);
    EXPECT_EQ(compare(runs[2], next, {}).gate, Gate::fail) << name;
  }
}

TEST(HostSpeed, SomeSlowerRowsDoNotPutTheControlsInDoubt) {
  const std::vector<Runs> runs = unprofiled_runs("repeated-under-load.tar.xz");
  for (std::size_t part = 0; part < kPlantedParts; ++part) {
    Runs next = runs[0];
    Planted{.applies = is_driver_call, .factor = 1.3, .part = part, .parts = kPlantedParts}.apply(
        next);
    EXPECT_EQ(compare(runs[2], next, {}).gate, Gate::fail) << part;
  }
}

TEST(SharedGpu, FailsNoUnchangedProgram) {
  const std::vector<Runs> runs = unprofiled_runs("programs/shared-gpu.tar.xz");
  int passed = 0;
  for (const Runs& base : runs) {
    for (const Runs& next : runs) {
      if (&base == &next || base.fact(kCommandKey) != next.fact(kCommandKey)) continue;
      const Comparison comparison = compare(base, next, {});
      EXPECT_NE(comparison.gate, Gate::fail) << comparison.reason;
      passed += comparison.gate == Gate::pass ? 1 : 0;
    }
  }
  EXPECT_GE(passed, 20);
}

TEST(HostSpeed, ControlsThatChangeAloneFailNothingAndHideNothing) {
  const std::vector<Runs> runs = unprofiled_runs("repeated.tar.xz");
  const std::string slowed = "Graph/Instantiate/shape:chain/nodes:100/profiler:none";
  for (const Runs& base : {runs[0], pool_runs({runs[0], runs[1], runs[2]})}) {
    for (const double factor : {0.5, 0.88, 0.93, 0.97, 1.12, 2.0}) {
      Runs next = runs[3];
      for (Series& series : next.series) {
        for (Sample& sample : series.samples) {
          for (auto& [key, value] : sample.counters)
            value *= key.starts_with("control_") ? factor : 1;
        }
      }
      EXPECT_NE(compare(base, next, {}).gate, Gate::fail) << factor;
      const RunDigest earlier = make_digest("", runs[0]);
      EXPECT_NE(judge_history({earlier, earlier, make_digest("", next)}, {}).gate, Gate::fail)
          << factor;
      for (Sample& sample : std::ranges::find(next.series, slowed, &Series::name)->samples)
        sample.real_ns *= 1.2;
      EXPECT_NE(row_named(compare(base, next, {}), slowed).judgement.gate, Gate::pass) << factor;
      EXPECT_NE(judge_history({earlier, earlier, make_digest("", next)}, {}).gate, Gate::pass)
          << factor;
    }
  }
}

TEST(Verdicts, APolicyRelaxesTheStallToo) {
  const std::string name = "Init/FirstStart/profiler:none";
  const Scratch scratch;
  const auto gate = [&](const std::string& setting) {
    const Policy policy = Policy::read(
        scratch.write("policy.json", R"({"rules": [{"pattern": "FirstStart", )" + setting + "}]}"));
    return compare(our_run({steady(name, 2e8, 1, 0)}), our_run({steady(name, 4e9, 1, 0)}),
                   {.policy = policy})
        .gate;
  };
  EXPECT_EQ(gate(R"("threshold_us": 3e6)"), Gate::fail);
  EXPECT_EQ(gate(R"("threshold_us": 5e6)"), Gate::pass);
  EXPECT_EQ(gate(R"("threshold_percent": 2500)"), Gate::pass);
}

TEST(HostSpeed, AHistoryTakesTheHostOutAndKeepsTheRest) {
  const std::vector<Runs> runs =
      sorted_by_host_speed(unprofiled_runs("repeated-two-speeds.tar.xz"));
  const Tally unchanged = judge_repeats_as_histories(runs, 4).whole;
  EXPECT_EQ(unchanged.failed + unchanged.not_judged, 0);
  EXPECT_GT(
      judge_repeats_as_histories(runs, 4, {.applies = is_driver_call, .factor = 1.5, .parts = 3})
          .rows.failed_share(),
      0.6);
}

TEST(HostSpeed, AStartOnABusyHostDoesNotFailButOneSlowerPhaseDoes) {
  const std::vector<Runs> runs = unprofiled_runs("repeated-with-full.tar.xz");
  EXPECT_EQ(compare_repeats(runs).whole.failed, 0);
  const Runs full = read_archive(GRAPHBENCH_SOURCE "/results/h200/580.178.04/full.tar.xz").at(0);
  for (const Runs& later : runs)
    EXPECT_NE(compare(full, later, {.filter = NameFilter("^Init/[A-Za-z]+/profiler")}).gate,
              Gate::fail);
  for (const std::string name : {"Init/Process", "Init/LoadDriver"}) {
    Runs next = runs[3];
    Planted{[&](const Metric& metric) { return metric.case_name == name; }, 1.5}.apply(next);
    EXPECT_EQ(compare(runs[1], next, {}).gate, Gate::fail) << name;
  }
}

TEST(HostSpeed, ASlowerStartIsExcusedOnlyAsFarAsItsOwnControlHasSlowed) {
  const auto run_with = [](double time, double control_us) {
    return our_run({with_counter(steady("Init/Process/profiler:none", time), kStartControlCounter,
                                 control_us)});
  };
  const auto gates = [&](double time, double control_us) {
    return gates_of_pair_and_history(run_with(3e6, 3000), run_with(time, control_us));
  };
  EXPECT_THAT(gates(6e6, 3000), testing::Each(Gate::fail));
  EXPECT_THAT(gates(6e6, 3300), testing::Each(Gate::fail));
  EXPECT_THAT(gates(6e6, 5000), testing::Each(Gate::cannot_judge));
  EXPECT_THAT(gates(3e6, 1500), testing::Each(Gate::pass));
}

TEST(HostSpeed, SlowerMemoryMayExplainASlowerExit) {
  const auto run_with = [](double time, double control_us) {
    return our_run(
        {steady("Init/Exit/profiler:none", time),
         with_counter(steady("Graph/A/profiler:none", 100), kMemoryControlCounter, control_us)});
  };
  EXPECT_EQ(compare(run_with(1e8, 3000), run_with(1.6e8, 3000), {}).gate, Gate::fail);
  EXPECT_EQ(compare(run_with(1e8, 3000), run_with(1.6e8, 4000), {}).gate, Gate::cannot_judge);
}

TEST(HostSpeed, AStartIsCorrectedForAsMuchAsLoadSlowsItsPhase) {
  const auto gates = [](const std::string& phase, double factor, double load_before,
                        double load_after) {
    const auto run_with = [&](double time, double load) {
      return our_run({with_counter(steady("Init/" + phase + "/profiler:none", time),
                                   kLoadControlCounter, load)});
    };
    const Runs base = run_with(1e8, load_before);
    const Runs next = run_with(1e8 * factor, load_after);
    return gates_of_pair_and_history(base, next);
  };
  EXPECT_THAT(gates("Exit", 1.6, 1, 1.9), testing::Each(Gate::pass));
  EXPECT_THAT(gates("Exit", 1 / 1.6, 1.9, 1), testing::Each(Gate::pass));
  EXPECT_THAT(gates("Exit", 1.6, 1, 1.06), testing::Each(Gate::fail));
  EXPECT_THAT(gates("Exit", 1.6, 1.9, 1.9), testing::Each(Gate::fail));
  EXPECT_THAT(gates("cuInit", 1.6, 1, 1.9), testing::Each(Gate::fail));
}

/// Half of the samples are from a quiet core. The others are slower, and scatter by 20%.
Runs run_on_shared_cores(double quiet_factor, double busy_factor) {
  Series row = steady("Graph/Instantiate/shape:chain/nodes:10/profiler:none", 1e4, 10, 0.005);
  constexpr std::array kScatter = {0.8, 0.9, 1.0, 1.1, 1.2};
  for (std::size_t place = 0; place < row.samples.size(); ++place) {
    const bool is_busy = place % 2 == 1;
    row.samples[place].counters[kCallsControlCounter] = is_busy ? 17 : 10;
    row.samples[place].real_ns *=
        is_busy ? 1.7 * busy_factor * kScatter.at(place / 2) : quiet_factor;
  }
  return our_run({row});
}

TEST(HostSpeed, SamplesFromABusyCoreDoNotHideWhatTheQuietOnesShow) {
  const Runs base = run_on_shared_cores(1, 1);
  const RowComparison row = compare(base, run_on_shared_cores(1.1, 1.1), {}).rows.at(0);
  EXPECT_EQ(row.judgement.gate, Gate::fail);
  EXPECT_NEAR(*row.ratio, 1.1, 1e-6);
  EXPECT_EQ(compare(base, run_on_shared_cores(1, 1.1), {}).gate, Gate::pass);
}

TEST(HostSpeed, QuietSamplesAloneNeitherClearNorFailARow) {
  const Runs base = run_on_shared_cores(1, 1);
  EXPECT_TRUE(compare(base, run_on_shared_cores(1, 2), {}).rows.at(0).looks_slower);
  EXPECT_EQ(compare(base, run_on_shared_cores(1.1, 0.9), {}).gate, Gate::pass);
}

TEST(SharedGpu, AnyPooledRunThatSharedItPutsTheGpusMemoryInDoubt) {
  const auto gate = [](const char* users_of_base) {
    const auto run_with = [](double bytes, const char* users) {
      Series memory = program_row(kDeviceBytesCase, kNoProfiler, {{kGraphAxis, kAllGraphs}});
      memory.samples = {{.real_ns = bytes}};
      return our_run({memory}, {{kOtherProcessesKey, users}});
    };
    return compare(run_with(1e7, users_of_base), run_with(2e8, "none"), {}).gate;
  };
  EXPECT_EQ(gate("none"), Gate::fail);
  EXPECT_EQ(gate("pid 7"), Gate::cannot_judge);
  EXPECT_EQ(gate("none | pid 7"), Gate::cannot_judge);
}

TEST(SharedGpu, ExplainsASlowdownOnlyIfItsUsersHaveChanged) {
  const auto gates = [](const std::string& row, const char* before, const char* after) {
    const Runs base = our_run({steady(row, 1e7)}, {{kOtherProcessesKey, before}});
    const Runs next = our_run({steady(row, 1e8)}, {{kOtherProcessesKey, after}});
    return gates_of_pair_and_history(base, next);
  };
  const std::string steady_row = "Graph/A/profiler:none";
  EXPECT_THAT(gates(steady_row, "none", "pid 7"), testing::Each(Gate::cannot_judge));
  EXPECT_THAT(gates("Init/cuInit/profiler:none", "none | pid 7", "none"),
              testing::Each(Gate::fail));
  EXPECT_THAT(gates(steady_row, "pid 7, pid 8", "pid 8, pid 7"), testing::Each(Gate::fail));
  EXPECT_THAT(gates(steady_row, "pid 7", "none"), testing::Each(Gate::fail));
  EXPECT_THAT(gates("Init/cuInit/profiler:none", "pid 7", "none"),
              testing::Each(Gate::cannot_judge));
}

}  // namespace
}  // namespace graphbench::test
