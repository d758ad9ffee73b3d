// Each kind of harm, put to every command that judges.
#include "analysis/compare/comparison_output.h"
#include "analysis/trends/fleet.h"
#include "analysis/trends/history.h"
#include "model/program.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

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
  EXPECT_EQ(gates(usual, slowed_in(usual, 4, 1.8)), "???F.");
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
    // Pauses of the host have made a slowest iteration 25 times as slow in an unchanged run.
    for (const double us : {20, 500})
      EXPECT_EQ(gates(with_tail(4), with_tail(us)), tail == kP99Counter ? "FFFFF" : ".....");
    EXPECT_EQ(gates(with_tail(4000), with_tail(20000)), "FFFFF") << tail;
    EXPECT_EQ(gates(with_tail(4), with_tail(6)), ".....") << tail;
    Series twice = with_tail(4);
    twice.samples[0].counters[tail] = twice.samples[1].counters[tail] = 2e6;
    EXPECT_EQ(gates(with_tail(4), twice), "?????") << tail;
  }
}

TEST(Harm, FarSamplesThatHealthyMachinesHaveToo) {
  const Series start = steady("Init/cuInit/profiler:none", 1e8);
  EXPECT_THAT(gates(start, slowed_in(start, 2, 4)), Not(HasSubstr("F")));
  EXPECT_EQ(gates(start, slowed_in(start, 2, 4)).front(), '.');
  EXPECT_EQ(gates(start, slowed_in(start, 2, 6)).front(), '?');
  const Series soak = steady(kHostRow, 1000, 200);
  EXPECT_EQ(gates(soak, slowed_in(soak, 2, 5)), ".....");
}

TEST(Harm, ASlowestIterationThatGrowsTenfoldInMostSamples) {
  const Series usual = with_counter(steady(kHostRow, 2500), kMaxCounter, 4);
  Series mostly = usual;
  for (std::size_t sample = 0; sample < 7; ++sample)
    mostly.samples[sample].counters[kMaxCounter] = 20000;
  EXPECT_EQ(gates(usual, mostly), "FFFFF");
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

TEST(Harm, ARangeThatIsSlowInFewRunsOrIsOnlyInFew) {
  Series usual = program_row(kRangeCase, kNoProfiler, {{kNameAxis, "load"}});
  usual.samples = steady("", 1e6).samples;
  Series occasional = slowed_in(usual, 4, 10);
  EXPECT_EQ(gates(usual, occasional), "???F?");
  occasional.samples.resize(4);
  occasional.metric.gating = Gating::none;
  EXPECT_EQ(gates(usual, occasional), "??FFF");
  EXPECT_EQ(gates(usual, slowed_in(occasional, 4, 0.1)), "?????");
  EXPECT_EQ(gates(occasional, slowed_in(occasional, 4, 10)), ".....");
}

struct RuleCase {
  std::string rule;
  Series usual;
  Series suspect;
  /// The rules that see the same harm once this one is allowed.
  std::string others;
};

std::vector<RuleCase> rule_cases() {
  const Series usual = steady(kHostRow, 1000);
  const auto with = [&](const char* counter, double value) {
    return with_counter(usual, counter, value);
  };
  return {{"slower", steady(kDeviceRow, 1000), steady(kDeviceRow, 1300), R"("far_samples")"},
          {"far_samples", usual, slowed_in(usual, 2, 5), R"("slower")"},
          {"stall", usual, slowed_in(usual, 1, 1e7), R"("slower")"},
          {"zero_time", usual, slowed_in(usual, 1, 0), R"("slower")"},
          {"tail", with(kP99Counter, 4), with(kP99Counter, 20), R"("slower")"},
          {"lost_records", with(kKernelRecords, 900), with(kKernelRecords, 9), R"("slower")"},
          {"new_failure", usual, with_failures(usual, 4), R"("slower")"},
          {"missing", usual, skipped(kHostRow), R"("slower")"}};
}

TEST(Rules, EveryCommandNamesTheSameOne) {
  for (const RuleCase& each : rule_cases()) {
    const Runs base = among_quiet_rows(each.usual);
    const Runs next = among_quiet_rows(each.suspect);
    std::vector<RunDigest> runs(3, make_digest("", base));
    runs.push_back(make_digest("", next));
    const Comparison comparison = compare(base, next, {});
    const History history = judge_history(runs, {});
    const Fleet fleet = judge_fleet(runs, {});
    EXPECT_THAT((std::array{comparison_table(comparison, false), history_table(history),
                            fleet_table(fleet)}),
                testing::Each(HasSubstr("[" + each.rule + "]")));
    EXPECT_THAT((std::array{comparison_json(comparison), history_json(history), fleet_json(fleet)}),
                testing::Each(HasSubstr(R"("rule": ")" + each.rule)));
  }
}

TEST(Rules, APolicyAllowsAnyOneInEveryCommand) {
  const Scratch scratch;
  for (const RuleCase& each : rule_cases()) {
    const auto allowing = [&](const std::string& only) {
      return gates(each.usual, each.suspect,
                   Policy::read(scratch.write(
                       "policy.json",
                       R"({"rules": [{"pattern": "Graph", "allow": "known")" + only + "}]}")));
    };
    EXPECT_EQ(allowing(R"(, "only": [")" + each.rule + "\", " + each.others + "]"), ".....")
        << each.rule;
    EXPECT_THAT(allowing(R"(, "only": [)" + each.others + "]"), never_passes()) << each.rule;
    const bool is_failure =
        std::set<std::string>{"zero_time", "lost_records", "new_failure"}.contains(each.rule);
    EXPECT_EQ(allowing(""), is_failure ? "FFFFF" : ".....") << each.rule;
  }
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
