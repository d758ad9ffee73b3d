// Each kind of harm, put to every command that judges.
#include <random>

#include "analysis/trends/fleet.h"
#include "analysis/trends/history.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

Runs among_quiet_rows(const Series& row, const Context& context = {}) {
  Runs run = our_run({row}, context);
  for (int i = 0; i < 55; ++i)
    run.series.push_back(steady("Quiet/" + std::to_string(i) + "/profiler:none", 50));
  return run;
}

/// A letter each for compare, ab, a short and a long history, and fleet: 'F' fails, '?' cannot
/// judge, '.' passes.
std::string gates(const Series& usual, const Series& suspect) {
  const auto digests = [&](int good, int bad) {
    std::vector<RunDigest> runs(good, make_digest("", among_quiet_rows(usual)));
    runs.resize(good + bad, make_digest("", among_quiet_rows(suspect)));
    return runs;
  };
  const Context ab = {{kInterleavedKey, "1"}, {kFirstLookKey, "10"}};
  std::string letters;
  for (const Gate gate :
       {compare(among_quiet_rows(usual), among_quiet_rows(suspect), {}).gate,
        compare(among_quiet_rows(usual, ab), among_quiet_rows(suspect, ab), {}).gate,
        judge_history(digests(2, 1), {}).gate, judge_history(digests(8, 4), {}).gate,
        judge_fleet(digests(5, 1), {}).gate})
    letters += std::string_view("F?.").at(static_cast<std::size_t>(gate));
  return letters;
}

Series slowed_in(Series series, std::size_t count, double factor) {
  for (std::size_t i = 0; i < count; ++i) series.samples.at(i).real_ns *= factor;
  return series;
}

const std::string kHostRow = "Graph/LaunchCall/nodes:100/profiler:none";
const std::string kDeviceRow = "Graph/RoundTrip/nodes:100/profiler:none";

auto never_passes() {
  return Not(HasSubstr("."));
}

TEST(Harm, ASlowdownOfSomeSamples) {
  for (const std::string& name : {kHostRow, kDeviceRow}) {
    const Series usual = steady(name, 1000);
    EXPECT_EQ(gates(usual, slowed_in(usual, 8, 1000)), "FFFFF");
    EXPECT_EQ(gates(usual, slowed_in(usual, 6, 4)), "FFFFF");
    EXPECT_EQ(gates(usual, slowed_in(usual, 2, 5)), "?????");
    EXPECT_EQ(gates(slowed_in(usual, 1, 80), slowed_in(usual, 3, 50)), "?????");
    EXPECT_EQ(gates(usual, slowed_in(usual, 1, 4.5)), ".....");
    const Series long_run = steady(name, 1000, 100);
    EXPECT_THAT(gates(long_run, slowed_in(long_run, 5, 50)), never_passes());
  }
  EXPECT_THAT(gates(steady(kDeviceRow, 1000), slowed_in(steady(kDeviceRow, 1000), 3, 1.6)),
              never_passes());
}

TEST(Harm, ASecondModeWhereThereWasNone) {
  const Series usual = steady(kHostRow, 1000);
  EXPECT_EQ(gates(usual, slowed_in(usual, 4, 1.8)), "????.");
}

TEST(Harm, ANoisyRowThatDoublesButNotOneThatChangesItsMode) {
  const auto two_modes = [](std::size_t slow) {
    return slowed_in(steady(kHostRow, 2500), slow, 2.2);
  };
  for (const std::size_t slow : {3, 5, 7}) {
    EXPECT_THAT(gates(two_modes(slow), slowed_in(two_modes(slow), 10, 2)), never_passes()) << slow;
    EXPECT_EQ(gates(two_modes(slow), two_modes(10 - slow)), ".....") << slow;
  }
}

TEST(Harm, ATailThatGrows) {
  for (const char* tail : {kP99Counter, kMaxCounter}) {
    const auto with_tail = [&](double us) {
      return with_counter(steady(kHostRow, 2500), tail, us);
    };
    EXPECT_EQ(gates(with_tail(4), with_tail(20)), "FFFFF") << tail;
    EXPECT_EQ(gates(with_tail(4), with_tail(6)), ".....") << tail;
    Series twice = with_tail(4);
    twice.samples[0].counters[tail] = twice.samples[1].counters[tail] = 2e6;
    EXPECT_EQ(gates(with_tail(4), twice), "?????") << tail;
  }
}

TEST(Harm, FailuresThatSurgeOrChangeTheirCause) {
  const Series good = steady(kHostRow, 1000, 20);
  EXPECT_EQ(gates(with_failures(good, 2), with_failures(good, 14)), "FFFFF");
  EXPECT_THAT(gates(with_failures(good, 2), with_failures(good, 8)), never_passes());
  EXPECT_EQ(
      gates(with_failures(good, 20, "CUDA error 801"), with_failures(good, 20, "wrong_result")),
      "FFFFF");
  EXPECT_EQ(gates(with_failures(good, 2), with_failures(good, 2, "timeout")), "FFFFF");
  EXPECT_EQ(gates(with_failures(good, 2), with_failures(good, 3)), "....F");
}

TEST(Harm, AProfilerThatLosesItsRecords) {
  const auto traced = [](double time, double records) {
    return with_counter(steady("Graph/A/profiler:cupti-kernel", time), kKernelRecords, records);
  };
  const auto of_expected = [&](double records, double expected) {
    return with_counter(traced(700, records), std::string(kExpectedPrefix) + kKernelRecords,
                        expected);
  };
  EXPECT_EQ(gates(traced(700, 5300), traced(500, 70)), "FFFFF");
  EXPECT_EQ(gates(traced(700, 5300), traced(700, 4000)), ".....");
  EXPECT_EQ(gates(of_expected(1000, 1000), of_expected(700, 1000)), "FFFFF");
  EXPECT_EQ(gates(of_expected(1000, 1000), of_expected(300, 300)), ".....");
}

TEST(Harm, TimesOfZeroButNotMemoryOfZero) {
  const Series usual = steady(kDeviceRow, 1000);
  EXPECT_EQ(gates(usual, steady(kDeviceRow, 0)), "FFFFF");
  EXPECT_EQ(gates(usual, slowed_in(usual, 3, 0)), "FFFFF");
  const auto bytes = [](double count) {
    return steady("Graph/DeviceBytes/profiler:none", count, 10, 0);
  };
  EXPECT_EQ(gates(bytes(4096), bytes(0)), ".....");
  const RowComparison grown = compare(our_run({bytes(0)}), our_run({bytes(7.4e6)}), {}).rows.at(0);
  EXPECT_THAT(grown.judgement.reason, testing::StartsWith("up from nothing to 7.40 MB"));
  EXPECT_EQ(grown.judgement.gate, Gate::fail);
  EXPECT_FALSE(grown.ratio);
}

Series random_row(std::mt19937& random, std::size_t count, double level, double host) {
  std::normal_distribution<double> noise(0, std::array{0.005, 0.03, 0.2}.at(random() % 3));
  Series series = named(kHostRow);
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

TEST(Harm, MemoryThatWasNeverLeftBehindRegressesOnceItIs) {
  const auto leaving = [](double bytes) {
    Series series = steady("Graph/LeftBytes/allocation:freed/profiler:none", bytes, 10, 0);
    series.metric.unit = Unit::bytes;
    series.metric.pace = Pace::memory;
    return our_run({series});
  };
  EXPECT_EQ(compare(leaving(0), leaving(0), {}).gate, Gate::pass);
  EXPECT_EQ(compare(leaving(0), leaving(96 << 20), {}).gate, Gate::fail);
  EXPECT_EQ(compare(leaving(96 << 20), leaving(0), {}).gate, Gate::pass);
}

}  // namespace
}  // namespace graphbench::test
