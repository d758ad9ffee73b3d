// What holds of the verdicts on any runs.
#include <gtest/gtest.h>

#include <random>

#include "analysis/sweep/sweep.h"
#include "analysis/trends/fleet.h"
#include "analysis/trends/history.h"
#include "model/program.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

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
                              kPerStepCounter, kOfSteps.counted_passes, kFirstRunCounter}) {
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
  for (int trial = 0; trial < 500; ++trial) {
    const Runs base = degenerate_run(random);
    const Runs next = degenerate_run(random);
    ASSERT_NO_THROW(compare(base, next, {})) << trial;
    const RunDigest one = make_digest("", base);
    const RunDigest other = make_digest("", next);
    ASSERT_NO_THROW(judge_history({one, other, one, other, other}, {})) << trial;
    ASSERT_NO_THROW(judge_fleet({one, one, other}, {})) << trial;
    ASSERT_NE(judge_history({one, one, one}, {}).gate, Gate::fail) << trial;
    const Comparison with_itself = compare(base, base, {});
    ASSERT_NE(with_itself.gate, Gate::fail) << trial << ": " << with_itself.reason;
    for (const RowComparison& row : compare(base, next, {.strict = true}).rows)
      ASSERT_TRUE(row.judgement.gate == Gate::pass || row.judgement.rule != Rule::none)
          << row.judgement.reason;
  }
}

Series random_row(std::mt19937& random, std::size_t count, double level, double host) {
  std::normal_distribution<double> noise(0, std::array{0.005, 0.03, 0.2}.at(random() % 3));
  Series series = named("Graph/LaunchCall/nodes:100/profiler:none");
  for (std::size_t i = 0; i < count; ++i) {
    const double speed = host * std::exp(noise(random));
    series.samples.push_back({.real_ns = 1000 * level * speed * std::exp(noise(random)),
                              .counters = {{kCallsControlCounter, 10 * speed},
                                           {kControlCounter, 50 * speed},
                                           {kPairCounter, static_cast<double>(i)}}});
  }
  return series;
}

TEST(VerdictProperties, SlowerSamplesNeverTurnAFailureIntoAPass) {
  const std::array<Context, 3> designs = {Context(), Context{{kInterleavedKey, "1"}},
                                          Context{{kInterleavedKey, "1"}, {kFirstLookKey, "8"}}};
  std::mt19937 random(3);
  int failures = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Context& design = designs.at(trial % designs.size());
    const std::size_t count = 5 + random() % 20;
    Runs base = our_run({random_row(random, count, 1, 1)}, design);
    Runs next = our_run({random_row(random, count, 1 + 0.03 * static_cast<double>(random() % 10),
                                    0.8 + 0.1 * static_cast<double>(random() % 5))},
                        design);
    for (Sample& sample : base.series[0].samples) {
      if (trial % 2 == 0) sample.counters = {{kControlCounter, 50}};
    }
    Gate worst = compare(base, next, {}).gate;
    failures += worst == Gate::fail ? 1 : 0;
    for (int step = 0; step < 6; ++step) {
      next.series[0].samples[random() % count].real_ns *=
          std::array{1.02, 1.3, 3.0, 1000.0}.at(random() % 4);
      const Gate gate = compare(base, next, {}).gate;
      ASSERT_TRUE(gate != Gate::pass || worst == Gate::pass)
          << "trial " << trial << ", step " << step;
      worst = std::min(worst, gate);
    }
  }
  EXPECT_GT(failures, 50);
}

TEST(VerdictProperties, TheCommandsAgree) {
  std::mt19937 random(4);
  int failures = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Runs base = our_run({random_row(random, 10, 1, 1)});
    Runs next =
        our_run({random_row(random, 10, std::array{1.0, 1.1, 1.3, 2.0}.at(random() % 4), 1)});
    for (std::size_t slow = random() % 4; slow > 0; --slow)
      next.series[0].samples[random() % 10].real_ns *=
          std::array{1.5, 3.0, 1000.0}.at(random() % 3);
    const Gate compared = compare(base, next, {}).gate;
    const RunDigest usual = make_digest("", base);
    const std::vector<RunDigest> runs = {usual, usual, make_digest("", next)};
    const Gate in_history = judge_history(runs, {}).gate;
    failures += compared == Gate::fail ? 1 : 0;
    ASSERT_EQ(compare(base, base, {}).gate, Gate::pass) << trial;
    ASSERT_EQ(judge_fleet({usual, usual, usual}, {}).gate, Gate::pass) << trial;
    ASSERT_EQ(sweep::judge_sweep({{.run = base}, {.run = next}}, {}).gate, compared) << trial;
    ASSERT_FALSE(compared == Gate::fail && in_history == Gate::pass) << trial;
    // Machines differ by more than runs do, so a fleet sees less.
    ASSERT_FALSE(compared == Gate::pass && judge_fleet(runs, {}).gate != Gate::pass) << trial;
  }
  EXPECT_GT(failures, 100);
}

}  // namespace
}  // namespace graphbench::test
