// The gate on a program's counts, steps and memory, from made-up traces.
#include <random>

#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "support/errors.h"
#include "tests/harness/results.h"
#include "tests/harness/runs.h"
#include "tests/harness/traces.h"

namespace graphbench::test {
namespace {

using trace::Ending;
using Script = std::function<void(MadeUpTrace&)>;

Runs measured(const Script& script, int rounds = 1, Ending ending = Ending::by_itself) {
  std::vector<trace::ProcessSummary> all;
  for (int round = 0; round < rounds; ++round) {
    MadeUpTrace trace({.keeps_calls = true});
    trace.call("driver_entered");
    trace.call("cuDevicePrimaryCtxRetain");
    script(trace);
    all.push_back(trace.finish());
  }
  return run_of_traces(std::move(all), ending);
}

/// Graph 1 has `kernels`, and each step makes the calls of `letters`, and works on the host.
Script looping(const std::string& letters, int steps = 200, int kernels = 20,
               Nanoseconds work = 0) {
  return [=](MadeUpTrace& trace) {
    trace.build(1, kernels);
    for (int step = 0; step < steps; ++step) {
      trace.run(letters);
      trace.pause(work);
    }
  };
}

std::string count_row(const std::string& of) {
  return "Program/Count/of:" + of + "/profiler:none";
}

Comparison by_counts(const Runs& base, const Runs& next, const Policy& policy = {}) {
  return compare(base, next, {NameFilter("Count|Growth"), policy});
}

Policy policy_of(const std::string& rule) {
  const Scratch scratch;
  return Policy::read(scratch.write("policy.json", R"({"rules": [)" + rule + "]}"));
}

TEST(ProgramCounts, OfALongerLoopBeforeTheStepsAreJudgedByItsPasses) {
  const auto evaluated_after = [](const std::string& training, int passes) {
    return measured([=](MadeUpTrace& trace) {
      trace.build(2, 5);
      looping(training, passes)(trace);
      for (int step = 0; step < 200; ++step) {
        trace.run("2");
        trace.call("cuMemcpyDtoH");
      }
    });
  };
  const Runs base = evaluated_after("1a.", 300);
  EXPECT_EQ(by_counts(base, evaluated_after("1.a.", 300)).reason,
            "waits for the GPU rose from 1 to 2 a pass of the longer loop before the steps.");
  EXPECT_EQ(by_counts(base, base).gate, Gate::pass);
  for (const int passes : {302, 320, 400})
    EXPECT_EQ(by_counts(base, evaluated_after("1a.", passes)).gate, Gate::pass) << passes;
}

TEST(ProgramCounts, ARareNewWaitFailsEvenIfAFewStepsLessAreFound) {
  const Runs logging = measured([](MadeUpTrace& trace) {
    trace.build(1, 20);
    for (int step = 0; step < 300; ++step) {
      if (step == 5) trace.call("cuModuleLoadData");
      trace.run("1");
      if (step % 50 == 25) trace.call("cuMemcpyDtoH");
      trace.run(".");
      trace.pause(kMillisecond);
    }
  });
  EXPECT_EQ(by_counts(measured(looping("1.", 300, 20, kMillisecond)), logging).reason,
            "waits for the GPU rose from 1 to 1.02 a step.");
}

TEST(ProgramCounts, AreThoseOfTheWholeRun) {
  const Runs run = measured([](MadeUpTrace& trace) {
    trace.call("cuMemAlloc", {.subject = 4096, .amount = 8});
    trace.call("cuStreamCreate", {.subject = 9});
    trace.call("cuStreamBeginCapture");
    trace.call("cuLaunchKernel", {.flags = TraceEvent::kCaptured});
    trace.build(2);
    trace.call("cuGraphExecUpdate", {.subject = 2, .result = 910});
    trace.call("cuGraphExecUpdate", {.subject = 2});
    looping("1ab>.", 50)(trace);
    trace.call("cuMemcpyDtoH");
    trace.call("cuGraphExecDestroy", {.subject = 1});
  });
  std::map<std::string, double> counts;
  for (const Series& series : run.series) {
    if (series.metric.unit == Unit::count)
      counts[series.metric.axes.at("of")] = *series.median_time();
  }
  const std::map<std::string, double> expected = {
      {"eager_launches", 100}, {"graph_launches", 50}, {"captures", 1}, {"instantiations", 2},
      {"updates", 2},          {"failed_updates", 1},  {"syncs", 51},   {"copies", 51},
      {"allocations", 1},      {"live_graphs", 2}};
  EXPECT_EQ(counts, expected);
}

TEST(ProgramCounts, MoreWaitsOrMoreWorkOutsideGraphsFailAndALargerModelDoesNot) {
  const Runs base = measured(looping("1a."));
  const auto gate = [&](const Script& script) { return by_counts(base, measured(script)).gate; };
  EXPECT_EQ(by_counts(base, measured(looping("1.a."))).reason,
            "waits for the GPU rose from 1 to 2 a step.");
  EXPECT_EQ(gate(looping("1a..")), Gate::fail);
  EXPECT_EQ(gate(looping("1ab.")), Gate::fail);
  EXPECT_EQ(gate(looping("1a.", 200, 30)), Gate::pass);
  EXPECT_EQ(gate(looping("1a.", 200, 10)), Gate::pass);
  EXPECT_EQ(gate(looping("1ab.", 200, 40)), Gate::pass);
  EXPECT_EQ(gate(looping("1a.", 400)), Gate::pass);
  EXPECT_EQ(by_counts(measured(looping("ab.")), measured(looping("abc."))).gate, Gate::pass);
}

TEST(ProgramCounts, WhatAStartDoesIsNotCountedAgainstTheSteps) {
  const Runs tuned = measured([](MadeUpTrace& trace) {
    trace.run("x.y.z.", 3);
    looping("1a.")(trace);
  });
  EXPECT_EQ(by_counts(measured(looping("1a.")), tuned).gate, Gate::pass);
}

TEST(ProgramCounts, PollingRaisesNoAlarmAndHidesNoLargeRise) {
  std::mt19937 random(1);
  const auto polling = [&](unsigned least) {
    return [&random, least](MadeUpTrace& trace) {
      // The host's speed sets how often a run polls.
      const std::uint64_t most = 10 + random() % 10;
      trace.build(1);
      for (int step = 0; step < 40; ++step) {
        trace.run("1");
        trace.run(">.", static_cast<int>(least + random() % most));
      }
    };
  };
  for (int trial = 0; trial < 100; ++trial)
    ASSERT_EQ(by_counts(measured(polling(1), 2), measured(polling(1), 2)).gate, Gate::pass)
        << trial;
  EXPECT_EQ(by_counts(measured(polling(1), 5), measured(polling(20), 5)).gate, Gate::fail);
}

TEST(ProgramCounts, RunsThatAreStoppedAreJudgedForEachStepOrNotAtAll) {
  const auto stopped = [](const Script& script) { return measured(script, 5, Ending::stopped); };
  const Runs base = stopped(looping("1a.", 1000));
  EXPECT_EQ(by_counts(base, stopped(looping("1a.", 3000))).gate, Gate::pass);
  EXPECT_EQ(by_counts(base, stopped(looping("1a..", 100))).gate, Gate::fail);
  EXPECT_EQ(compare(base, stopped(looping("1a.", 100, 20, 54 * kMicrosecond)), {}).reason,
            "a step takes 59.5 us, and took 6.00 us (+891%).");
  const Comparison other_loop = compare(base, stopped(looping("1.", 9000, 2)), {});
  EXPECT_EQ(other_loop.gate, Gate::cannot_judge);
  EXPECT_THAT(other_loop.reason, HasSubstr("--step=NAME"));
}

TEST(ProgramCounts, AFasterProgramThatIsStoppedBuildsMoreGraphsAndStillPasses) {
  const auto rebuilding = [](int steps) {
    return measured(
        [steps](MadeUpTrace& trace) {
          for (int step = 0; step < steps; ++step) {
            looping("1.", 3)(trace);
            trace.call("cuGraphExecDestroy", {.subject = 1});
          }
        },
        5, Ending::stopped);
  };
  EXPECT_EQ(compare(rebuilding(200), rebuilding(400), {}).gate, Gate::pass);
}

TEST(ProgramCounts, StepsThatDifferAreJudgedAsAWhole) {
  const Comparison comparison = compare(measured(looping("1.", 100, 20, 100 * kMicrosecond), 5),
                                        measured(looping("1.", 1000, 2, 20 * kMicrosecond), 5), {});
  EXPECT_THAT(comparison.reason, testing::StartsWith("the steady phase takes"));
  EXPECT_EQ(comparison.causes.at(0), "Waits for the GPU rose from 100 to 1,000 in a run.");
  EXPECT_EQ(row_named(comparison, "Program/Step/profiler:none").judgement.verdict,
            Verdict::skipped);
}

TEST(ProgramCounts, APolicyAllowsAChangeOrSetsACeilingOrIsRefused) {
  const Runs base = measured(looping("1>."));
  const Runs next = measured(looping("1>>.."));
  const auto gate = [&](const std::string& rule) {
    return by_counts(base, next, policy_of(rule)).gate;
  };
  EXPECT_EQ(gate(R"({"pattern": "syncs", "allow": "needed"})"), Gate::pass);
  EXPECT_EQ(gate(R"({"pattern": "syncs", "ceiling": 2})"), Gate::pass);
  EXPECT_EQ(gate(R"({"pattern": "syncs", "ceiling": 1.5})"), Gate::fail);
  EXPECT_EQ(gate(R"({"pattern": "syncs", "threshold_percent": 100})"), Gate::pass);
  EXPECT_EQ(gate(R"({"pattern": "syncs", "allow": ""}, {"pattern": "copies", "ceiling": 1})"),
            Gate::fail);
  EXPECT_EQ(gate(R"({"pattern": ".", "threshold_percent": 10})"), Gate::fail);
  for (const char* rule :
       {R"({"pattern": "copies", "threshold_percent": 5})",
        R"({"pattern": "Step/graph", "threshold_percent": 5})",
        R"({"pattern": "syncs", "threshold_us": 5})", R"({"pattern": "Steady", "ceiling": 5})"})
    EXPECT_THROW(gate(rule), UsageError) << rule;
}

TEST(ProgramCounts, ACeilingMeansTheSameWhateverTheBaseIs) {
  const Runs next = measured(looping("1>>.."));
  Runs lacking = measured(looping("1>."));
  std::erase_if(lacking.series, [](const Series& row) { return row.name == count_row("syncs"); });
  const Policy two = policy_of(R"({"pattern": "syncs", "ceiling": 2})");
  for (const Runs& base : {lacking, measured(looping("1>.", 1))}) {
    const auto gate = [&](const Policy& policy) {
      return compare(base, next, {NameFilter("syncs|live"), policy}).gate;
    };
    EXPECT_EQ(gate(two), Gate::pass);
    EXPECT_EQ(gate(policy_of(R"({"pattern": "syncs", "ceiling": 1.5})")), Gate::fail);
  }
  EXPECT_EQ(compare(measured(looping("1>.", 50, 100)), next, {NameFilter("syncs"), two}).gate,
            Gate::cannot_judge);
  EXPECT_EQ(compare(next, measured(looping("1>>>>....", 1)), {NameFilter("syncs"), two}).gate,
            Gate::cannot_judge);
}

TEST(ProgramCounts, AShorterStartHidesNoNewWaitInTheSteps) {
  const Runs base = measured([](MadeUpTrace& trace) {
    trace.run(".", 500);
    looping("1>.")(trace);
  });
  EXPECT_EQ(by_counts(base, measured(looping("1>.>."))).gate, Gate::fail);
}

TEST(ProgramCounts, TheWholeRunIsNotTimedIfTheFilterChoseOnlyCounts) {
  const auto gate_with = [](const std::string& filter) {
    std::vector<Runs> runs(2, measured(looping("1>."), 6));
    for (Series& row : runs[1].series) {
      for (Sample& sample : row.samples) sample.real_ns *= row.metric.is_whole_program() ? 2 : 1;
    }
    for (Runs& run : runs) {
      run.context[kFilterKey] = filter;
      std::erase_if(run.series, [&](const Series& row) {
        return !NameFilter(filter + "|Total").matches(row.name);
      });
    }
    return compare(runs[0], runs[1], {}).gate;
  };
  EXPECT_EQ(gate_with("Count"), Gate::pass);
  EXPECT_EQ(gate_with("Count|Total"), Gate::fail);
  EXPECT_EQ(gate_with("Count|LaunchCall"), Gate::fail);
}

TEST(ProgramCounts, WhatIsNotJudgedIsNotUnchangedAndDoesNotPassAlone) {
  const Runs base = measured(looping("1>."), 5);
  const Runs next = measured(looping("1>>."), 5);
  for (const char* filter : {"copies", "Step/graph:1"}) {
    const Comparison comparison = compare(base, next, {NameFilter(filter)});
    EXPECT_EQ(comparison.gate, Gate::cannot_judge);
    EXPECT_EQ(comparison.rows.at(0).judgement.verdict, Verdict::skipped);
  }
}

TEST(ProgramCounts, LiveGraphsAndMemoryThatKeepGrowingFail) {
  const auto allocating = [](int until) {
    return [until](MadeUpTrace& trace) {
      trace.build(1);
      for (std::uint64_t step = 1; step <= 100; ++step) {
        trace.call("cuMemAlloc", {.subject = step << 12, .amount = 1000});
        trace.run("1.");
        if (std::cmp_greater(step, until)) trace.call("cuMemFree", {.subject = step << 12});
      }
    };
  };
  const Runs base = measured(allocating(0));
  EXPECT_EQ(by_counts(base, measured(allocating(20))).gate, Gate::pass);
  EXPECT_THAT(by_counts(base, measured(allocating(100))).reason,
              HasSubstr("never freed rose from 0"));
  const Runs spare = measured([&](MadeUpTrace& trace) {
    trace.build(2);
    allocating(0)(trace);
  });
  EXPECT_EQ(by_counts(base, spare).reason, "live graphs rose from 1 to 2.");
  EXPECT_EQ(row_named(by_counts(spare, measured(allocating(0))), count_row("live_graphs"))
                .judgement.verdict,
            Verdict::improved);
}

TEST(ProgramSteps, OneVerySlowStepFailsThoughTheMeanHidesIt) {
  const auto pausing = [](Nanoseconds pause) {
    return measured(
        [pause](MadeUpTrace& trace) {
          looping("1.", 4000, 1, kMillisecond / 2)(trace);
          trace.pause(pause);
          for (int step = 0; step < 4000; ++step) {
            trace.run("1.");
            trace.pause(kMillisecond / 2);
          }
        },
        5);
  };
  const Runs base = pausing(0);
  EXPECT_EQ(compare(base, pausing(5 * kMillisecond), {}).gate, Gate::pass);
  const Comparison slow = compare(base, pausing(50 * kMillisecond), {});
  EXPECT_THAT(slow.reason, HasSubstr("its slowest iteration is 50.5 ms"));
  EXPECT_THAT(
      slow.causes,
      testing::ElementsAre(HasSubstr("Step 4001 loses 50.5 ms on the host before cuGraphLaunch")));
}

TEST(ProgramSteps, OneStepThatRaisesTheMeanIsNamed) {
  const auto pausing = [](Nanoseconds pause) {
    return measured(
        [pause](MadeUpTrace& trace) {
          looping("1.", 100)(trace);
          trace.pause(pause);
          trace.run("1.", 100);
        },
        5);
  };
  EXPECT_THAT(compare(pausing(0), pausing(30 * kMillisecond), {}).causes,
              testing::ElementsAre(HasSubstr("Step 101 loses 30.0 ms")));
}

TEST(ProgramSteps, AGraphThatIsSlowerByLessThanItsThresholdIsStillTheCause) {
  const auto of_kernels = [](int kernels) {
    Runs run = measured(
        [kernels](MadeUpTrace& trace) {
          const Nanoseconds work = 10 * kMicrosecond * kernels;
          trace.build(1, kernels);
          for (int step = 0; step < 100; ++step) {
            trace.run("1");
            trace.call("cuStreamSynchronize", {}, work);
            trace.call("device_time", {.amount = static_cast<std::uint64_t>(work), .detail = 1}, 0);
          }
        },
        5);
    run.context[kInterleavedKey] = "one";
    return run;
  };
  EXPECT_THAT(compare(of_kernels(100), of_kernels(104), {}).causes,
              testing::ElementsAre(AllOf(HasSubstr("The GPU's work of graph 1 takes 1.04 ms"),
                                         HasSubstr("Nodes rose from 100 to 104"))));
}

TEST(ProgramSteps, WaitingLessOftenMakesNoStepSlow) {
  const auto waiting_every = [](int steps) {
    return measured(
        [steps](MadeUpTrace& trace) {
          trace.build(1);
          for (int pass = 0; pass < 400 / steps; ++pass) {
            trace.run("1", steps);
            trace.call("cuStreamSynchronize", {}, steps * 2 * kMillisecond);
          }
        },
        5);
  };
  const Runs seldom = waiting_every(20);
  EXPECT_LT(std::ranges::find(seldom.series, "Program/Step/profiler:none", &Series::name)
                ->median_counter(kMaxCounter),
            2500);
  EXPECT_EQ(compare(waiting_every(1), seldom, {}).gate, Gate::pass);
}

TEST(ProgramSteps, ACallMustCostTheStepSomethingToFail) {
  const auto launching = [](Nanoseconds call) {
    return measured(
        [call](MadeUpTrace& trace) {
          trace.build(1);
          for (int step = 0; step < 50; ++step) {
            trace.call("cuGraphLaunch", {.subject = 1}, call);
            trace.call("cuStreamSynchronize", {}, 80 * kMicrosecond - call);
          }
        },
        10);
  };
  const Runs base = launching(1600);
  EXPECT_EQ(compare(base, launching(2000), {}).gate, Gate::pass);
  EXPECT_THAT(compare(base, launching(8000), {}).reason,
              testing::StartsWith("a launch call of graph 1 takes 8.00 us"));
  EXPECT_EQ(compare(base, launching(2000),
                    {.policy = policy_of(R"({"pattern": "LaunchCall", "threshold_percent": 5})")})
                .gate,
            Gate::fail);
}

TEST(ProgramSteps, FewerGraphsPassIfTheStepsAreNoWorse) {
  const Runs pieces = measured(
      [](MadeUpTrace& trace) {
        trace.build(2, 3);
        looping("12.")(trace);
      },
      5);
  const Runs merged = measured(looping("1.", 200, 23), 5);
  EXPECT_EQ(compare(pieces, merged, {}).gate, Gate::pass);
  EXPECT_EQ(compare(pieces, merged, {NameFilter("graph:")}).gate, Gate::fail);
}

TEST(ProgramRelease2, ItsRangesBecomeMeansAndItsMemoryIsGated) {
  const auto stored = [](double mean_us, double mebibytes) {
    Series range = program_row(kRangeCase, "none", {{kNameAxis, "step"}});
    range.samples.assign(
        5, {.real_ns = 80'000, .iterations = 400, .counters = {{kSumCounter, 400 * mean_us}}});
    Series memory = program_row(kDeviceBytesCase, "none", {{kGraphAxis, kAllGraphs}});
    memory.metric.gating = Gating::none;
    memory.samples = {{.real_ns = mebibytes * (1 << 20)}};
    const Runs once = parse_run(JsonWriter({}).write(our_run({range, memory})));
    return parse_run(JsonWriter({}).write(once));
  };
  EXPECT_EQ(stored(157, 9).series.at(0).counter(kMedianCounter).at(0), 80);
  EXPECT_EQ(compare(stored(80, 9), stored(157, 9), {}).reason,
            "the range step takes 157 us, and took 80.0 us (+96%).");
  EXPECT_THAT(compare(stored(80, 9), stored(80, 200), {}).reason,
              HasSubstr("the GPU memory of all graphs rose"));
  EXPECT_EQ(compare(stored(80, 2), stored(80, 8), {}).gate, Gate::pass);
}

}  // namespace
}  // namespace graphbench::test
