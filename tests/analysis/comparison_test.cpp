#include <random>

#include "analysis/compare/settling_command.h"
#include "analysis/formats/run_reader.h"
#include "support/errors.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

const std::string kRow = "Graph/A/profiler:none";
/// For runs that do not drift apart.
const Context kTogether = {{kInterleavedKey, "1"}};

/// Compares one row beside an unchanged one. Returns "verdict/gate of the whole".
std::string judge(const Series& base, const Series& next, const Context& base_context = {},
                  const Context& new_context = {}, const CompareOptions& options = {}) {
  const Series other = steady("Other", 100);
  const Comparison result =
      compare(our_run({base, other}, base_context), our_run({next, other}, new_context), options);
  return std::string(verdict_name(row_named(result, base.name).judgement.verdict)) + "/" +
         std::string(gate_name(result.gate));
}

CompareOptions with_policy(const std::string& rules) {
  const Scratch scratch;
  return {.policy = Policy::read(scratch.write("policy.json", R"({"rules": [)" + rules + "]}"))};
}

TEST(Verdicts, ASlowdownMustBeSignificantAndOverTheThreshold) {
  const Series base = steady(kRow, 1000);
  EXPECT_EQ(judge(base, steady(kRow, 1070)), "regressed/fail");
  EXPECT_EQ(judge(base, steady(kRow, 1005)), "unchanged/pass");
  EXPECT_EQ(judge(base, steady(kRow, 1030), kTogether, kTogether), "unchanged/pass");
  EXPECT_EQ(judge(base, steady(kRow, 900)), "improved/pass");
  EXPECT_EQ(judge(base, steady(kRow, 1070, 10, 0.4)), "inconclusive/pass");
  EXPECT_EQ(judge(steady("Init/X", 1000), steady("Init/X", 1010)), "unchanged/pass");
  EXPECT_EQ(judge(steady("Init/X", 1000), steady("Init/X", 1150)), "regressed/fail");
  EXPECT_EQ(judge(steady(kRow, 1000, 10, 0), steady(kRow, 1050, 10, 0), kTogether, kTogether),
            "unchanged/pass");
  EXPECT_EQ(judge(steady(kRow, 0), steady(kRow, 0)), "unchanged/pass");
}

TEST(Verdicts, OneWildSampleNeitherHidesNorMakesARegression) {
  Series wild = steady(kRow, 1000);
  wild.samples[3].real_ns = 50'000;
  EXPECT_EQ(judge(wild, steady(kRow, 1200)), "regressed/fail");
  EXPECT_EQ(judge(steady(kRow, 1000), wild), "inconclusive/pass");
}

TEST(Verdicts, NoisyRowsNameTheirRoundsAndCountOnlyWhenStrict) {
  const auto noisy = [](int count) {
    return our_run({steady(kRow, 1000, count, 0.15)}, kTogether);
  };
  const int rounds = compare(noisy(10), noisy(10), {}).rows[0].rounds_to_settle.value();
  EXPECT_EQ(compare(noisy(10), noisy(10), {}).gate, Gate::pass);
  EXPECT_EQ(compare(noisy(10), noisy(10), {.strict = true}).gate, Gate::cannot_judge);
  EXPECT_EQ(compare(noisy(rounds), noisy(rounds), {.strict = true}).gate, Gate::pass);
  EXPECT_LT(rounds, 80);
}

TEST(Verdicts, ProfilerRowsDoNotDiluteTheOthers) {
  const auto verdict_among = [](const std::string& state) {
    Runs base = our_run({steady(kRow, 1000, 10, 0.05)}, kTogether);
    Runs next = our_run({steady(kRow, 1070, 10, 0.05)}, kTogether);
    for (int i = 0; i < 500; ++i) {
      base.series.push_back(steady(std::to_string(i) + "/profiler:" + state, 1000));
      next.series.push_back(base.series.back());
    }
    return row_named(compare(base, next, {}), kRow).judgement.verdict;
  };
  EXPECT_EQ(verdict_among("cupti-kernel"), Verdict::regressed);
  EXPECT_EQ(verdict_among("none"), Verdict::inconclusive);
}

TEST(Verdicts, FewSamplesGiveARatioAndNoVerdict) {
  const Comparison result =
      compare(our_run({steady(kRow, 1000, 1)}), our_run({steady(kRow, 3000, 1)}), {});
  EXPECT_EQ(result.gate, Gate::cannot_judge);
  EXPECT_EQ(result.rows[0].ratio, 3);
  EXPECT_FALSE(result.rows[0].interval);
  EXPECT_EQ(judge(steady(kRow, 1000, 4), steady(kRow, 1000, 10)), "inconclusive/cannot_judge");
  EXPECT_EQ(judge(steady(kRow, 1000, 5), steady(kRow, 2000, 5)), "regressed/fail");
}

TEST(Verdicts, AStallIsARegressionAtAnySampleCountAndOnAnyGpu) {
  Series stalled = steady(kRow, 250e6);
  stalled.samples[7].real_ns = 80e9;
  EXPECT_EQ(judge(steady(kRow, 250e6), stalled, {{"gpu_uuid", "1"}}, {{"gpu_uuid", "2"}}),
            "regressed/fail");
  const auto first = [](double time, int count = 1) {
    return steady("Init/FirstStart/profiler:none", time, count);
  };
  EXPECT_EQ(judge(first(250e6), first(80e9)), "regressed/fail");
  EXPECT_EQ(judge(first(250e6, 10), first(2e9, 10)), "unchanged/pass");
  EXPECT_EQ(judge(first(1e6), first(900e6)), "unchanged/pass");
}

TEST(Verdicts, FailuresCountWhenTheyAreNewOrMoreFrequent) {
  const auto failing = [](int count) { return with_failures(steady(kRow, 1000), count); };
  EXPECT_EQ(judge(failing(0), failing(1)), "failed/fail");
  EXPECT_EQ(judge({kRow}, failing(1)), "failed/fail");
  EXPECT_EQ(judge(failing(1), failing(2)), "unchanged/pass");
  EXPECT_EQ(judge(failing(1), failing(8)), "failed/fail");
  EXPECT_EQ(judge(failing(9), failing(10)), "failed/fail");
  EXPECT_EQ(judge(failing(10), failing(10)), "unchanged/pass");
  EXPECT_EQ(judge(failing(10), failing(0)), "fixed/pass");
  EXPECT_EQ(judge(failing(2), steady(kRow, 2000)), "regressed/fail");
  EXPECT_EQ(compare(our_run({failing(10)}), our_run({failing(10)}), {}).gate, Gate::cannot_judge);
}

TEST(Verdicts, ACrashAtExitHasARateToo) {
  const auto crashes = [](int count) {
    return with_failures(steady("Worker/Exit/profiler:none", 0, count), count);
  };
  EXPECT_EQ(judge(crashes(0), crashes(1)), "failed/fail");
  EXPECT_EQ(judge(crashes(1), crashes(9)), "failed/fail");
  EXPECT_EQ(judge(crashes(1), crashes(1)), "unchanged/pass");
  EXPECT_EQ(judge(crashes(1), crashes(0)), "fixed/pass");
}

TEST(Verdicts, RowsThatComeAndGo) {
  const Series measured = steady(kRow, 1000);
  EXPECT_EQ(judge(measured, {kRow}), "missing/fail");
  EXPECT_EQ(judge(measured, skipped(kRow)), "missing/fail");
  EXPECT_EQ(judge({kRow}, measured), "new/pass");
  EXPECT_EQ(judge(skipped(kRow), measured), "new/pass");
  EXPECT_EQ(judge(skipped(kRow), skipped(kRow)), "skipped/pass");
  EXPECT_EQ(compare(our_run({measured}), our_run({steady("B", 1)}), {}).gate, Gate::cannot_judge);
  EXPECT_EQ(compare(our_run({}), our_run({}), {}).gate, Gate::cannot_judge);
}

TEST(Verdicts, AnIncompleteRunNeverPasses) {
  const Series base = steady(kRow, 1000);
  const Context incomplete = {{kCompleteKey, "false"}};
  EXPECT_EQ(judge(base, base, {}, incomplete), "unchanged/cannot_judge");
  EXPECT_EQ(judge(base, base, incomplete, {}), "unchanged/cannot_judge");
  EXPECT_EQ(judge(base, steady(kRow, 2000), {}, incomplete), "regressed/fail");
  EXPECT_EQ(judge(base, {kRow}, {}, incomplete), "inconclusive/cannot_judge");
}

TEST(Verdicts, AnotherGpuExcusesUpToOneAndAHalfTimes) {
  const Context one = {{"gpu_uuid", "1"}};
  const Context two = {{"gpu_uuid", "2"}};
  EXPECT_EQ(judge(steady(kRow, 1000), steady(kRow, 1400), one, two), "inconclusive/cannot_judge");
  EXPECT_EQ(judge(steady(kRow, 1000), steady(kRow, 1600), one, two), "regressed/fail");
  EXPECT_EQ(judge(steady(kRow, 1000), steady(kRow, 1000), one, two), "unchanged/pass");
}

TEST(Verdicts, ASlowerHostExcusesUnlessTheRunsWereInterleaved) {
  const Series base = with_control(steady(kRow, 1000), 50);
  const auto slowed = [](double time, double control) {
    return with_control(steady(kRow, time), control);
  };
  const Context pair = {{kInterleavedKey, "x"}};
  EXPECT_EQ(judge(base, slowed(1200, 55)), "inconclusive/cannot_judge");
  EXPECT_EQ(judge(base, slowed(1300, 55)), "regressed/fail");
  EXPECT_EQ(judge(base, slowed(1200, 45)), "regressed/fail");
  EXPECT_EQ(judge(base, slowed(1200, 55), pair, pair), "regressed/fail");
  EXPECT_EQ(judge(base, slowed(1200, 55), pair, {{kInterleavedKey, "y"}}),
            "inconclusive/cannot_judge");
}

TEST(Verdicts, NoControlExcusesTheDeviceOrMemory) {
  for (const char* name :
       {"Graph/RoundTrip/nodes:100/profiler:none", "Graph/HostBytes/profiler:none"}) {
    const auto on_host = [&](double value, double control) {
      return with_counter(with_control(steady(name, value), control), kCallsControlCounter,
                          control);
    };
    EXPECT_EQ(judge(on_host(1000, 50), on_host(1100, 60)), "regressed/fail");
  }
}

/// A row whose time follows its control, on a host that wavers by 4% around `host`.
Series following_its_control(double driver, double host) {
  Series series = steady(kRow, 1000 * host, 10, 0.04);
  for (Sample& sample : series.samples) {
    sample.counters[kCallsControlCounter] = sample.real_ns / 100;
    sample.real_ns *= driver;
  }
  return series;
}

TEST(Verdicts, AHostBoundRowIsJudgedAgainstItsControls) {
  const Series base = following_its_control(1, 1);
  const Comparison on_slow_host =
      compare(our_run({base}), our_run({following_its_control(1, 1.1)}), {});
  EXPECT_EQ(on_slow_host.gate, Gate::pass);
  EXPECT_NEAR(*on_slow_host.rows[0].ratio, 1.1, 1e-6);
  EXPECT_NEAR(*on_slow_host.rows[0].host_ratio, 1.09, 0.015);
  EXPECT_EQ(judge(base, following_its_control(1.1, 1)), "regressed/fail");
  EXPECT_EQ(judge(base, following_its_control(1.12, 1.08)), "regressed/fail");
  EXPECT_EQ(judge(base, following_its_control(1, 1.25)), "inconclusive/pass");
  // Alone, a row cannot show that it was not only its control that became faster.
  const Series on_faster_host = following_its_control(1.15, 0.9);
  EXPECT_EQ(judge(base, on_faster_host), "inconclusive/cannot_judge");
  const auto beside_others = [](const Series& row, double host) {
    Runs run = our_run({row, following_its_control(1, host), following_its_control(1, host)});
    run.series[1].name = "one";
    run.series[2].name = "other";
    return run;
  };
  EXPECT_EQ(compare(beside_others(base, 1), beside_others(on_faster_host, 0.9), {}).gate,
            Gate::fail);
}

TEST(Verdicts, AnUnsettledRowThatOnlyTheHostPutsOverItsThresholdSaysSo) {
  const Comparison result = compare(our_run({following_its_control(1, 1)}),
                                    our_run({following_its_control(1.02, 1.08)}), {});
  EXPECT_FALSE(result.rows[0].looks_slower);
  EXPECT_THAT(result.rows[0].judgement.reason,
              AllOf(HasSubstr("10.2% slower where the host alone would make it"),
                    HasSubstr("too noisy to rule out 5%")));
}

TEST(Verdicts, HarmThatOnlyADoubtfulCorrectionShowsCannotBeJudged) {
  Series next = following_its_control(1, 0.8);
  next.samples[4].real_ns = next.samples[5].real_ns = 2400;
  const Judgement found =
      compare(our_run({following_its_control(1, 1)}), our_run({next}), {}).rows[0].judgement;
  EXPECT_EQ(found.gate, Gate::cannot_judge);
  EXPECT_THAT(found.text(), testing::EndsWith("so that may be wrong [far_samples]"));
}

TEST(Verdicts, AHostLoopMayChangeItsModeButNotSlowByAThird) {
  const std::string loop = "Conditional/HostLoop/trips:100/profiler:none";
  EXPECT_EQ(judge(steady(loop, 1000), steady(loop, 1180)), "inconclusive/pass");
  EXPECT_EQ(judge(steady(loop, 1000), steady(loop, 1333)), "regressed/fail");
  EXPECT_EQ(judge(steady(loop, 1000), steady(loop, 1180), kTogether, kTogether), "regressed/fail");
}

TEST(Verdicts, SeveralBaselineRunsShowHowFarARowDrifts) {
  const auto against = [](const std::vector<double>& levels, double time) {
    std::vector<Runs> runs;
    runs.reserve(levels.size());
    for (const double level : levels) runs.push_back(our_run({steady(kRow, level)}));
    return compare(pool_runs(runs), our_run({steady(kRow, time)}), {}).rows[0];
  };
  EXPECT_EQ(against({1000}, 1100).judgement.gate, Gate::fail);
  EXPECT_EQ(against({920, 1080, 1000, 1090, 930}, 1100).judgement.gate, Gate::pass);
  EXPECT_EQ(against({1000}, 1020).judgement.verdict, Verdict::inconclusive);
  EXPECT_FALSE(against({1000}, 1020).rounds_to_settle);
  EXPECT_EQ(against(std::vector(40, 1000.0), 1020).judgement.verdict, Verdict::unchanged);
}

TEST(Verdicts, SamplesThatTookTurnsAreComparedInPairs) {
  const auto paired = [](double time) { return in_turns(steady(kRow, time, 10, 0.15)); };
  EXPECT_EQ(judge(paired(1000), paired(1060), kTogether, kTogether), "regressed/fail");
  EXPECT_EQ(judge(paired(1000), paired(1060)), "inconclusive/pass");
}

TEST(Verdicts, ARowTookTurnsIfOverHalfOfItsMeasuredSamplesDid) {
  const auto with_pairs = [](int pairs, int failures) {
    Series series = with_failures(steady(kRow, 1000), failures);
    for (int pair = 0; pair < pairs; ++pair)
      series.samples.at(failures + pair).counters[kPairCounter] = pair;
    return series;
  };
  EXPECT_TRUE(with_pairs(6, 0).took_turns());
  EXPECT_FALSE(with_pairs(5, 0).took_turns());
  EXPECT_TRUE(with_pairs(3, 7).took_turns());
}

TEST(Verdicts, TakingTurnsOnOneSideMayExplainASlowdownOnTheHost) {
  const Series base = in_turns(steady(kRow, 1000));
  EXPECT_EQ(judge(base, steady(kRow, 1300), kTogether), "inconclusive/cannot_judge");
  EXPECT_EQ(judge(steady(kRow, 1000), in_turns(steady(kRow, 1300)), {}, kTogether),
            "inconclusive/cannot_judge");
  EXPECT_EQ(judge(base, steady(kRow, 1600), kTogether), "regressed/fail");
  EXPECT_EQ(judge(base, in_turns(steady(kRow, 1300)), kTogether), "regressed/fail");

  const std::string on_device = "Graph/RoundTrip/shape:chain/nodes:100/profiler:none";
  EXPECT_EQ(judge(in_turns(steady(on_device, 1000)), steady(on_device, 1100), kTogether),
            "regressed/fail");
  EXPECT_THAT(compare(our_run({base}), our_run({steady(kRow, 1000)}), {}).warnings,
              ElementsAre(HasSubstr("only the workers of the base took turns")));
}

TEST(Verdicts, AFailureMustRecurInLaterRounds) {
  const auto after = [](double first, double later, int later_rounds) {
    Series next = steady(kRow, first);
    std::ranges::copy(steady(kRow, later, later_rounds).samples, std::back_inserter(next.samples));
    return compare(our_run({steady(kRow, 1000)}), our_run({next}, {{kFirstLookKey, "10"}}), {});
  };
  // Too few later rounds clear nothing.
  for (const int rounds : {0, 1, 4}) {
    EXPECT_EQ(after(1200, 1000, rounds).gate, Gate::fail);
    EXPECT_THAT(rows_to_repeat(after(1200, 1000, rounds)), ElementsAre(kRow));
  }
  EXPECT_EQ(after(1200, 1200, 5).gate, Gate::fail);
  EXPECT_EQ(after(1200, 1060, 5).gate, Gate::fail);
  EXPECT_THAT(rows_to_repeat(after(1200, 1200, 5)), IsEmpty());
  EXPECT_NE(after(1200, 1000, 5).gate, Gate::fail);
  EXPECT_EQ(after(1200, 1000, 10).gate, Gate::pass);
  EXPECT_THAT(after(1200, 1000, 5).rows[0].judgement.reason, HasSubstr("not in the last 5 rounds"));
  EXPECT_THAT(after(1200, 1000, 10).rows[0].judgement.reason,
              HasSubstr("in the first 10 rounds, 20.0% slower"));
  EXPECT_EQ(after(4000, 1000, 5).gate, Gate::cannot_judge);
  EXPECT_EQ(after(2e9, 1000, 5).gate, Gate::fail);
  EXPECT_THAT(rows_to_repeat(after(2e9, 1000, 0)), IsEmpty());
}

TEST(Verdicts, TheHigherBarOfALaterLookClearsNoUnevenSlowdown) {
  const Context ab = {{kInterleavedKey, "1"}, {kFirstLookKey, "10"}};
  std::vector<double> times(12, 1100);
  times[0] = times[1] = 2000;
  times[10] = times[11] = 1000;
  const Comparison result = compare(our_run({in_turns(steady(kRow, 1000, 12, 0))}, ab),
                                    our_run({in_turns(of_times(times))}, ab), {});
  EXPECT_EQ(result.gate, Gate::cannot_judge);
  EXPECT_THAT(rows_to_repeat(result), ElementsAre(kRow));
}

TEST(Verdicts, WhatASlowerHostMayExplainComesWithACommand) {
  const auto command = [](double time, Context context) {
    context[kSuiteKey] = "standard";
    const Runs base = our_run({with_control(steady(kRow, 1000), 50)}, {{kSetupKey, "--env=A=1"}});
    const Runs next = our_run({with_control(steady(kRow, time), 55)}, context);
    return settling_command(base, next, compare(base, next, {}), "my base.json");
  };
  const std::string filter = "'--benchmark_filter=^(Graph/A/profiler:none)$'";
  EXPECT_EQ(command(1200, {{kSetupKey, "--env=A=$(x);"}, {kKernelModuleKey, "595"}}),
            "graphbench --suite=standard --profilers=none '--env=A=$(x);' "
            "--benchmark_out=again-00000000.json "
            "&& graphbench compare " +
                filter + " 'my base.json' again-00000000.json");
  EXPECT_EQ(command(1200, {{kSetupKey, "--driver=595"}}),
            "graphbench ab --suite=standard --profilers=none " + filter +
                " --a=--env=A=1 --b=--driver=595");
  EXPECT_EQ(command(1200, {{kGpuUuidKey, "other"}}), "");
  EXPECT_EQ(command(1000, {}), "");
  EXPECT_EQ(command(2000, {}), "");
}

TEST(Verdicts, ASideOfAnAbIsNotMissingTheFirstStart) {
  const Series first = steady("Init/FirstStart/profiler:none", 1e8, 1);
  EXPECT_EQ(judge(first, steady(kRow, 1000), {}, kTogether), "skipped/pass");
  EXPECT_EQ(judge(first, steady(kRow, 1000)), "missing/fail");
}

TEST(Verdicts, APassSaysWhatItWouldHaveCaught) {
  const auto run = [](double factor) {
    return our_run({steady(kRow, 1000 * factor, 10, 0.1), steady("Other", 100)});
  };
  const Comparison pass = compare(run(1), run(1), {});
  const double detectable = row_named(pass, kRow).detectable.value();
  EXPECT_THAT(pass.reason, testing::EndsWith(percent_text(detectable) + " in any"));
  EXPECT_EQ(compare(run(1), run(detectable), {}).gate, Gate::fail);
  EXPECT_EQ(compare(run(1), run(std::sqrt(detectable)), {}).gate, Gate::pass);
}

TEST(Verdicts, WarnsOfWhatTheBaseCannotJudge) {
  const Runs next = our_run({steady(kRow, 1000), steady("Other", 100)});
  EXPECT_THAT(
      compare(our_run({steady(kRow, 1000, 3)}, {{kFilterKey, "Graph"}}), next, {}).warnings,
      ElementsAre(HasSubstr("the base: only 3 rounds"),
                  "not compared: 1 of 2 rows, which the base lacks (its filter is 'Graph')"));
}

TEST(Verdicts, ANoteThatBothRunsHaveIsGivenOnce) {
  EXPECT_THAT(compare(our_run({}, {{kNotesKey, "old\nshared"}}),
                      our_run({}, {{kNotesKey, "shared\nnew"}}), {})
                  .warnings,
              ElementsAre("the base: old", "both runs: shared", "the new run: new"));
}

std::vector<std::string> differing_keys(const Context& base, const Context& next) {
  std::vector<std::string> keys;
  for (const Difference& each : compare(our_run({}, base), our_run({}, next), {}).differences)
    keys.push_back(each.key);
  return keys;
}

TEST(Verdicts, AFactThatDiffersOnlyAtTheEndOfTheRunsIsADifference) {
  const std::string at_end = std::string(kOtherProcessesKey) + kAtEndSuffix;
  const auto users = [&](const char* first, const char* last) {
    return Context{{kOtherProcessesKey, first},
                   {at_end, last},
                   {std::string(kSmClockKey) + kAtEndSuffix, last}};
  };
  EXPECT_THAT(differing_keys(users("none", "none"), users("none", "pid 7")), ElementsAre(at_end));
  EXPECT_THAT(differing_keys(users("none", "none"), users("pid 7", "pid 7")),
              ElementsAre(kOtherProcessesKey));
  EXPECT_THAT(differing_keys(users("none", "none"), {{kOtherProcessesKey, "none"}}), IsEmpty());
}

TEST(Verdicts, AChangedOptionOfAProgramIsADifference) {
  for (const auto& key : kProgramOptionKeys) {
    EXPECT_THAT(differing_keys({{key, "one"}}, {{key, "other"}}), ElementsAre(key));
    EXPECT_THAT(differing_keys({{key, "one"}}, {{key, "one"}}), IsEmpty());
  }
}

TEST(Verdicts, WarnsWhenMoreThanTheDriverChanged) {
  const auto warnings = [](const Context& context) {
    return compare(our_run({}), our_run({}, context), {}).warnings;
  };
  EXPECT_THAT(warnings({{"kernel_module", "2"}, {"driver_library", "2"}, {"date", "2"}}),
              IsEmpty());
  EXPECT_THAT(warnings({{"driver_library", "2"}}), ElementsAre(HasSubstr("user-mode half")));
  EXPECT_THAT(warnings({{"os_kernel", "2"}}),
              ElementsAre(HasSubstr("other than the driver (os_kernel)")));
}

TEST(Verdicts, AProfilerThatWasNotAskedForIsNoDifference) {
  const auto differences = [](const Context& base, const Context& next) {
    return compare(our_run({}, base), our_run({}, next), {}).differences.size();
  };
  const Context with_cupti = {{kStatesKey, ""}, {"cupti_version", "130001"}};
  const Context unprofiled = {{kStatesKey, "none"}};
  EXPECT_EQ(differences(with_cupti, unprofiled), 0);
  EXPECT_EQ(differences(unprofiled, with_cupti), 0);
  // CUPTI has gone from the machine, or the user's program has begun to load it.
  EXPECT_EQ(differences(with_cupti, {{kStatesKey, ""}}), 1);
  EXPECT_EQ(differences(unprofiled, {{kStatesKey, "none"}, {"cupti_version", "130001"}}), 1);
}

TEST(Verdicts, WarnsOfADriftingHostEvenWhenItGotFaster) {
  const auto run = [](double control) {
    return our_run({with_control(steady(kRow, 1000), control)});
  };
  EXPECT_THAT(compare(run(50), run(40), {}).warnings,
              ElementsAre(HasSubstr("0.800 times as long")));
  EXPECT_THAT(compare(run(50), run(52), {}).warnings, IsEmpty());
}

TEST(Policies, LaterRulesWinAndBothThresholdsMustBeExceeded) {
  const auto with = [](const std::string& rules) {
    return judge(steady(kRow, 1000), steady(kRow, 1200), {}, {}, with_policy(rules));
  };
  EXPECT_EQ(with(R"({"pattern": "Graph", "threshold_percent": 30})"), "unchanged/pass");
  EXPECT_EQ(with(R"({"pattern": "Init", "threshold_percent": 30})"), "regressed/fail");
  EXPECT_EQ(with(R"({"pattern": "", "threshold_us": 0.3})"), "unchanged/pass");
  EXPECT_EQ(with(R"({"pattern": "", "threshold_us": 0.3}, {"pattern": "A", "threshold_us": 0.1})"),
            "regressed/fail");
}

TEST(Policies, AKnownFailureWaivesFailuresButNotSlowdowns) {
  const CompareOptions known = with_policy(R"({"pattern": "Graph/A", "known_failure": "bug 7"})");
  const Series base = steady(kRow, 1000);
  EXPECT_EQ(judge(base, with_failures(base, 8), {}, {}, known), "skipped/pass");
  EXPECT_EQ(judge(base, with_failures(steady(kRow, 2000), 1), {}, {}, known), "regressed/fail");
  EXPECT_EQ(judge(with_failures(base, 1), with_failures(base, 1, "wrong_result"), {}, {}, known),
            "failed/fail");
  EXPECT_THAT(compare(our_run({}), our_run({}), known).warnings,
              ElementsAre(HasSubstr("matches no row")));
}

TEST(Policies, MistakesAreNamed) {
  const std::map<std::string, std::string> message_by_rule = {
      {R"({"pattern": "A", "treshold_us": 1})", R"(rules[0]: "treshold_us")"},
      {R"({"pattern": "A", "threshold_percent": "5%"})", "not a number"},
      {R"({"pattern": "A", "threshold_us": -1})", "not a number from 0"},
      {R"({"threshold_us": 1})", R"(no "pattern")"},
      {R"({"pattern": "("})", "not a regular expression"},
      {R"({"pattern": "A", "only": ["tail"]})", R"("only" needs "allow")"},
      {R"({"pattern": "A", "allow": "", "only": ["tails"]})", R"("tails" is not one of slower, )"},
      {"{", "line 1, column 13"}};
  for (const auto& entry : message_by_rule) {
    EXPECT_THAT([&] { with_policy(entry.first); },
                testing::ThrowsMessage<UsageError>(HasSubstr(entry.second)));
  }
}

Runs random_run(std::mt19937& random) {
  Runs run = our_run({});
  for (const char* name : {"A", "B/profiler:none", "C/profiler:on", "Init/D"}) {
    if (random() % 8 == 0) continue;
    std::lognormal_distribution<double> time(7 + 0.1 * static_cast<double>(random() % 4), 0.03);
    Series series = steady(name, 1, 1 + static_cast<int>(random() % 25));
    for (Sample& sample : series.samples) sample.real_ns = std::round(time(random) / 10);
    run.series.push_back(with_failures(series, random() % 8 == 0 ? 1 : 0));
  }
  return run;
}

std::map<std::string, Verdict> verdicts(const Runs& base, const Runs& next) {
  std::map<std::string, Verdict> by_name;
  for (const RowComparison& row : compare(base, next, {}).rows)
    by_name[row.name] = row.judgement.verdict;
  return by_name;
}

TEST(VerdictProperties, OrderAndUnitsDoNotMatter) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::array runs = {random_run(random), random_run(random)};
    const auto expected = verdicts(runs[0], runs[1]);
    for (Runs& run : runs) {
      std::ranges::shuffle(run.series, random);
      for (Series& series : run.series) {
        std::ranges::shuffle(series.samples, random);
        for (Sample& sample : series.samples) sample.real_ns *= 1024;
      }
    }
    ASSERT_EQ(verdicts(runs[0], runs[1]), expected);
  }
}

TEST(VerdictProperties, RowsAndTheWholeAgree) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    const Runs one = random_run(random);
    const Runs other = random_run(random);
    ASSERT_NE(compare(one, one, {}).gate, Gate::fail);
    const Comparison forward = compare(one, other, {});
    const Comparison backward = compare(other, one, {});
    for (const RowComparison& row : forward.rows) {
      ASSERT_FALSE(row.judgement.reason.empty());
      ASSERT_LE(forward.gate, row.judgement.gate);
      ASSERT_TRUE(row.judgement.verdict > Verdict::missing || forward.gate != Gate::pass);
      if (!row.interval) continue;
      ASSERT_LE(row.interval->front(), *row.ratio);
      ASSERT_GE(row.interval->back(), *row.ratio);
      ASSERT_NEAR(*row.ratio * *row_named(backward, row.name).ratio, 1, 1e-9);
      ASSERT_TRUE(row.judgement.verdict != Verdict::regressed || row.ratio > 1);
    }
  }
}

}  // namespace
}  // namespace graphbench::test
