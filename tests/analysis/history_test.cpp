#include "analysis/trends/history.h"

#include <fmt/format.h>

#include <cmath>

#include "analysis/formats/run_reader.h"
#include "tests/harness/noise.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

const std::string kTracked = "Graph/A/profiler:none";

/// Twelve runs a day apart, given out of order.
History history_of(const std::function<Series(int day, Context& context)>& row_on,
                   const Policy& policy = {}) {
  std::vector<RunDigest> runs;
  for (int day = 11; day >= 0; --day) {
    Context context = {{"date", fmt::format("2026-01-{:02}", day + 1)}, {"gpu_uuid", "one"}};
    const Series row = row_on(day, context);
    runs.push_back(
        make_digest(fmt::format("day{}", day), our_run({row, steady("Graph/B", 50)}, context)));
  }
  return judge_history(std::move(runs), policy);
}

History history_of_times(const std::function<double(int day)>& time_on) {
  return history_of([&](int day, Context& /*context*/) {
    return steady(kTracked, time_on(day) * (1 + 0.003 * (day % 3)));
  });
}

/// Such as "regressed step 5-6".
std::vector<std::string> changes(const History& history) {
  std::vector<std::string> texts;
  for (const Change& change : history.changes) {
    texts.push_back(fmt::format("{} {} {}-{}", verdict_name(change.judgement.verdict),
                                kind_name(change.kind), change.from, change.to));
  }
  return texts;
}

TEST(History, TiesAStepToWhatChangedThen) {
  const History history = history_of([](int day, Context& context) {
    context["os_kernel"] = day < 3 ? "6.1" : "6.2";
    context["kernel_module"] = day < 7 ? "580" : "590";
    return steady(kTracked, day < 7 ? 100 : 112);
  });
  ASSERT_THAT(changes(history), ElementsAre("regressed step 6-7"));
  EXPECT_EQ(history.gate, Gate::fail);
  EXPECT_NEAR(*history.changes[0].after_ns, 112, 0.01);
  ASSERT_EQ(history.changes[0].differences.size(), 1);
  EXPECT_EQ(difference_text(history.changes[0].differences[0]),
            "kernel_module: '580' became '590'");
  // The 8th of 12 runs is at 7/11 of the chart.
  EXPECT_THAT(history_page(history), AllOf(HasSubstr(R"(class="driver" d="M620 8v216")"),
                                           HasSubstr(R"(class="step" d="M620 8v216")")));
}

TEST(History, FindsHarmThatHasLastedSinceItsSecondRun) {
  const History history = history_of([](int day, Context& /*context*/) {
    return with_counter(steady(kTracked, 2500), kP99Counter, day == 0 ? 4 : 40);
  });
  EXPECT_THAT(changes(history), ElementsAre("regressed step 0-1"));
}

TEST(History, DoesNotPassIfALaterRunMeasuredNothing) {
  History history = history_of_times([](int /*day*/) { return 100; });
  EXPECT_EQ(history.gate, Gate::pass);
  history.runs.back().run.failed_attempt = "a later run measured nothing";
  EXPECT_EQ(judge_history(history.runs, {}).gate, Gate::cannot_judge);
}

TEST(History, ThePageOfFiveHundredRunsOfARealSuiteIsUnderFiveMegabytes) {
  History history;
  history.runs.assign(500, make_digest("run.json", read_runs(kStandardRun)));
  const std::string page = history_page(history);
  EXPECT_LT(page.size(), 5'000'000);
  EXPECT_THAT(page, HasSubstr("<figcaption>Conditional/While/trips:100/profiler:cupti-kernel<"));
}

TEST(History, CatchesACreepThatNoNeighboursShow) {
  EXPECT_THAT(changes(history_of_times([](int day) { return 100 * std::pow(1.012, day); })),
              ElementsAre("regressed creep 0-11"));
  const auto stairs = [](int day) { return 100 + 4 * std::floor(day / 4.0); };
  EXPECT_EQ(history_of_times(stairs).gate, Gate::fail);
  EXPECT_THAT(changes(history_of_times([](int day) { return 100 + 0.3 * day; })), IsEmpty());
}

TEST(History, OnlyASlowdownThatLastsFails) {
  const History undone = history_of_times([](int day) { return day >= 3 && day < 7 ? 150 : 100; });
  EXPECT_THAT(changes(undone), ElementsAre("fixed step 2-3", "improved step 6-7"));
  EXPECT_EQ(undone.gate, Gate::pass);
  EXPECT_THAT(changes(history_of_times([](int day) { return day == 5 ? 300 : 100; })), IsEmpty());
  EXPECT_THAT(changes(history_of_times([](int day) { return day == 11 ? 130 : 100; })),
              ElementsAre("regressed step 10-11"));
}

TEST(History, ASlowerHostOrAnotherGpuCannotBeJudged) {
  const auto on_host = [](double time) {
    return history_of([=](int day, Context& /*context*/) {
             return with_control(steady(kTracked, day < 6 ? 100 : time), day < 6 ? 50 : 55);
           })
        .gate;
  };
  EXPECT_EQ(on_host(120), Gate::cannot_judge);
  EXPECT_EQ(on_host(140), Gate::fail);
  const auto on_gpu = [](double time) {
    return history_of([=](int day, Context& context) {
             if (day >= 6) context["gpu_uuid"] = "two";
             return steady(kTracked, day < 6 ? 100 : time);
           })
        .gate;
  };
  EXPECT_EQ(on_gpu(130), Gate::cannot_judge);
  EXPECT_EQ(on_gpu(160), Gate::fail);
}

TEST(History, AChangeToTakingTurnsCannotBeJudged) {
  const auto from_day_six = [](double time) {
    return history_of([=](int day, Context& /*context*/) {
             return day < 6 ? steady(kTracked, 100) : in_turns(steady(kTracked, time));
           })
        .gate;
  };
  EXPECT_EQ(from_day_six(130), Gate::cannot_judge);
  EXPECT_EQ(from_day_six(160), Gate::fail);
}

TEST(History, AStartIsJudgedOnlyAmongRunsThatEndItAlike) {
  const auto later_ending_at = [](const char* end) {
    return history_of([=](int day, Context& context) {
      context[kReadyKey] = day < 6 ? "first" : end;
      return steady("Program/Ready/profiler:none", day < 6 ? 1e9 : 3e9);
    });
  };
  EXPECT_EQ(later_ending_at("first").gate, Gate::fail);
  const History changed = later_ending_at("second");
  EXPECT_EQ(changed.gate, Gate::pass);
  EXPECT_THAT(changed.warnings, testing::ElementsAre(HasSubstr("Ready is left out of day0")));
}

TEST(History, SidesOfAnAbLackOnlyTheSuitesFirstStart) {
  const auto once_lost = [](const std::string& name) {
    return changes(history_of([&](int day, Context& context) {
      if (day < 9) return steady(name, 1e8, 1);
      context[kInterleavedKey] = std::to_string(day);
      return steady(kTracked, 100);
    }));
  };
  EXPECT_THAT(once_lost("Init/FirstStart/profiler:none"), IsEmpty());
  EXPECT_THAT(once_lost("Init/cuInit/profiler:none"), ElementsAre("missing absence 8-9"));
}

TEST(History, FindsNewFailuresLostRowsAndStalls) {
  const auto fails_on = [](const std::set<int>& days) {
    return changes(history_of([=](int day, Context& /*context*/) {
      return with_failures(steady(kTracked, 100), days.contains(day) ? 2 : 0);
    }));
  };
  EXPECT_THAT(fails_on({10, 11}), ElementsAre("failed failure 9-10"));
  EXPECT_THAT(fails_on({4, 11}), IsEmpty());
  EXPECT_THAT(changes(history_of([](int day, Context& /*context*/) {
                return day < 9 ? steady(kTracked, 100) : skipped(kTracked);
              })),
              ElementsAre("missing absence 8-9"));
  EXPECT_THAT(changes(history_of([](int day, Context& /*context*/) {
                Series series = steady(kTracked, 1e8);
                if (day >= 10) series.samples[3].real_ns = 80e9;
                return series;
              })),
              ElementsAre("regressed stall 9-10"));
}

TEST(History, TooFewRunsOrAnIncompleteLatestOneCannotBeJudged) {
  const RunDigest run = make_digest("", our_run({steady(kTracked, 100)}));
  EXPECT_EQ(judge_history({}, {}).gate, Gate::cannot_judge);
  EXPECT_EQ(judge_history({run, run}, {}).gate, Gate::cannot_judge);
  EXPECT_EQ(judge_history({run, run, run}, {}).gate, Gate::pass);
  EXPECT_EQ(
      judge_history(
          {run, run, make_digest("", our_run({steady(kTracked, 100)}, {{kCompleteKey, "false"}}))},
          {})
          .gate,
      Gate::cannot_judge);
}

TEST(History, DatesAreInstantsWhateverTheirSpelling) {
  for (const char* date :
       {"2026-03-01T00:30:00+00:00", "2026-02-28T19:30:00-05:00", "2026-03-01T06:00:00+0530",
        "2026/03/01-00:30:00", "2026-03-01 00:30:00Z", "03/01/26 00:30:00"}) {
    EXPECT_EQ(parse_date(date), 1772325000) << date;
  }
  for (const char* text : {"", "2026-02-30", "13/01/26 00:30:00"})
    EXPECT_FALSE(parse_date(text)) << text;
}

TEST(History, ShortOnesThatMoveInEveryRunFail) {
  const auto gate_of = [](const std::vector<double>& times, const std::string& name) {
    std::vector<RunDigest> runs;
    runs.reserve(times.size());
    for (const double time : times) runs.push_back(make_digest("", our_run({steady(name, time)})));
    return judge_history(runs, {}).gate;
  };
  for (const std::string& name :
       {kTracked, std::string("Graph/RoundTrip/nodes:100/profiler:none")}) {
    for (const std::vector<double>& times :
         std::vector<std::vector<double>>{{10, 20, 40},
                                          {10, 12, 14.4},
                                          {10, 30, 20},
                                          {10, 13, 12, 14},
                                          {10, 25, 12, 30, 35},
                                          {10, 30, 20, 35, 25, 18, 33, 21, 29, 19},
                                          {100, 105, 110, 116, 122}}) {
      EXPECT_EQ(gate_of(times, name), Gate::fail) << name << testing::PrintToString(times);
    }
    EXPECT_EQ(gate_of({40, 20, 10}, name), Gate::pass);
    EXPECT_EQ(gate_of({10, 30, 20, 10}, name), Gate::pass);
  }
}

TEST(History, ARowThatARunLeftOutHasNotGoneMissing) {
  const std::string profiled = "Graph/A/profiler:cupti-kernel";
  const auto ending_with = [&](const Context& facts, const Context& earlier_facts = {}) {
    return history_of([&](int day, Context& context) {
      context.merge(Context(day == 11 ? facts : earlier_facts));
      return day == 11 ? steady(kTracked, 100) : steady(profiled, 100);
    });
  };
  const Context same_states = {{kStatesKey, ""}};
  EXPECT_THAT(changes(ending_with(same_states, same_states)), ElementsAre("missing absence 10-11"));
  for (const Context& facts : {Context{{kStatesKey, ""}, {kFilterKey, "-cupti"}},
                               Context{{kStatesKey, "none"}}, Context()}) {
    const History history = ending_with(facts, same_states);
    EXPECT_EQ(history.gate, Gate::pass);
    EXPECT_THAT(history.warnings, ElementsAre(HasSubstr(profiled)));
  }
}

TEST(History, TheFileOfAnAbHasNotLostTheFirstStart) {
  EXPECT_EQ(history_of([](int day, Context& context) {
              if (day == 11) context[kInterleavedKey] = "1";
              return steady(day < 11 ? "Init/FirstStart/profiler:none" : kTracked, 100);
            }).gate,
            Gate::pass);
}

TEST(History, AFirstStartThatStallsNowAndThenIsNewsOnlyIfItGoesOn) {
  const auto stalling_on = [](const std::set<int>& days) {
    return history_of([=](int day, Context& /*context*/) {
             return steady("Init/FirstStart/profiler:none", days.contains(day) ? 4e9 : 2e8, 1);
           })
        .gate;
  };
  EXPECT_EQ(stalling_on({11}), Gate::fail);
  EXPECT_EQ(stalling_on({3, 11}), Gate::pass);
  EXPECT_EQ(stalling_on({3, 10, 11}), Gate::fail);
}

TEST(History, ADateThatCannotBeReadIsNamedAndKeepsItFromPassing) {
  const History history = history_of([](int day, Context& context) {
    if (day == 3) context["date"] = "4. Jan";
    return steady(kTracked, 100);
  });
  EXPECT_EQ(history.gate, Gate::cannot_judge);
  EXPECT_THAT(history.warnings, ElementsAre(HasSubstr("day3 ('4. Jan')")));
}

TEST(History, FindsNothingInRealNoise) {
  for (const char* file : {"steady.csv", "init.csv"}) {
    for (const std::size_t samples : {4, 5, 8, 10}) {
      std::vector<RunDigest> runs;
      add_blocks(Noise(file), samples, runs);
      EXPECT_THAT(changes(judge_history(runs, {})), IsEmpty()) << file << " in runs of " << samples;
    }
  }
  const Noise noise("steady.csv");

  std::vector<RunDigest> drifting;
  add_blocks(Noise("steady_two_minutes_earlier.csv"), 6, drifting);
  add_blocks(noise, 6, drifting);
  EXPECT_NE(judge_history(drifting, {}).gate, Gate::fail);
}

}  // namespace
}  // namespace graphbench::test
