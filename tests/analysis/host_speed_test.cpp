// Verdicts on real runs whose host, or only whose controls, changed speed.
#include <gtest/gtest.h>

#include <random>

#include "analysis/formats/run_reader.h"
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

TEST(HostSpeed, AHostThatChangesSpeedBetweenRunsRaisesNoAlarm) {
  for (const char* archive : {"repeated-two-speeds.tar.xz", "repeated-with-full.tar.xz"}) {
    const Tally tally = compare_repeats(sorted_by_host_speed(unprofiled_runs(archive))).whole;
    EXPECT_EQ(tally.failed, 0) << archive;
    EXPECT_LE(tally.not_judged_share(), 0.1) << archive;
  }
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
      for (Sample& sample : std::ranges::find(next.series, slowed, &Series::name)->samples)
        sample.real_ns *= 1.2;
      EXPECT_NE(row_named(compare(base, next, {}), slowed).judgement.gate, Gate::pass) << factor;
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

/// With equal, zero, tiny and huge values, failures, and any gating.
Runs degenerate_run(std::mt19937& random) {
  const auto any_value = [&] {
    return std::array{0.0, 1e-9, 1.0, 1.0, 1000.0, 1001.0, 1e15}.at(random() % 7);
  };
  Runs run = our_run(
      {}, random() % 2 == 0 ? Context() : Context{{kInterleavedKey, "1"}, {kFirstLookKey, "5"}});
  for (Series series :
       {named("Graph/Capture/nodes:1000/profiler:none"), named("Graph/A/profiler:cupti-kernel"),
        program_row("Total", "none"), program_row(kStepCase, "none"),
        program_row(kLaunchCallCase, "none", {{kGraphAxis, kAllGraphs}}),
        program_row(kCountCase, "none", {{kCountedAxis, "eager_launches"}})}) {
    if (random() % 5 == 0) series.metric.gating = Gating::none;
    const bool is_constant = random() % 2 == 0;
    for (std::size_t count = random() % 12; count > 0; --count) {
      Sample sample{.outcome = random() % 20 == 0 ? Outcome::failed : Outcome::measured,
                    .real_ns = any_value()};
      for (const char* key : {kCallsControlCounter, kMemoryControlCounter, kControlCounter,
                              kMaxCounter, kPairCounter, kShareCounter, kStepsCounter,
                              kPerStepCounter, kCountedStepsCounter, kFirstRunCounter}) {
        if (random() % 8 != 0) sample.counters[key] = any_value();
      }
      series.samples.push_back(is_constant && !series.samples.empty() ? series.samples.front()
                                                                      : sample);
    }
    run.series.push_back(std::move(series));
  }
  return run;
}

TEST(VerdictProperties, AnyPairGetsAVerdictAndNoRunFailsAgainstItself) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const Runs base = degenerate_run(random);
    ASSERT_NO_THROW(compare(base, degenerate_run(random), {})) << trial;
    const Comparison with_itself = compare(base, base, {});
    ASSERT_NE(with_itself.gate, Gate::fail) << trial << ": " << with_itself.reason;
  }
}

}  // namespace
}  // namespace graphbench::test
