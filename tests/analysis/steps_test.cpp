#include <gmock/gmock.h>

#include <random>

#include "tests/harness/traces.h"

namespace graphbench::test {
namespace {

class StepSearch : public testing::Test {
 protected:
  void SetUp() override {
    made.run("z.");
    for (int graph = 1; graph <= 5; ++graph) made.build(graph);
    made.pause(kSecond);
    began = made.now();
  }

  /// The steps must be all that has happened since the set-up.
  void expect_steps(std::uint64_t count) {
    const Nanoseconds ended = made.now() - kMicrosecond;
    made.pause(kSecond);
    made.run("y>.");
    const trace::Steps steps = made.finish().steps.value_or(trace::Steps());
    EXPECT_EQ(steps.count, count);
    EXPECT_EQ(steps.began, began);
    EXPECT_EQ(steps.ended, ended);
  }

  MadeUpTrace made;
  Nanoseconds began = 0;
};

TEST_F(StepSearch, AFewSlowStepsCount) {
  made.run("1.", 100);
  made.run("x1");
  made.call("cuStreamSynchronize", {}, 50 * kMillisecond);
  made.run("1.", 99);
  expect_steps(200);
}

TEST_F(StepSearch, LayersAreNoSteps) {
  made.run("eabcabcabcabcabcabcabch.", 30);
  expect_steps(30);
}

TEST_F(StepSearch, AReportEverySoManyStepsIsNoStep) {
  for (int block = 0; block < 10; ++block) {
    made.run("abcabch", 20);
    made.run(">.");
  }
  expect_steps(200);
}

TEST_F(StepSearch, OneMoreWaitEverySoManyStepsIsNoStep) {
  for (int block = 0; block < 10; ++block) {
    made.run("1.", 10);
    made.run(".");
    made.run("1.", 10);
  }
  expect_steps(200);
}

TEST_F(StepSearch, LayersThatEachWaitAreNoSteps) {
  made.run("ab.ab.ab.ab.ab.ab..", 30);
  expect_steps(30);
}

TEST_F(StepSearch, GraphsThatAreTriedAsTheyAreBuiltAreWarmUp) {
  for (int graph = 0; graph < 12; ++graph) {
    made.build(1);
    made.run("1.");
  }
  made.run("1.", 300);
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 300, 2);
}

TEST_F(StepSearch, TwoThreadsGiveTheSumOfTheirStepsHoweverTheyInterleave) {
  for (int pass = 0; pass < 100; ++pass) {
    const bool in_step = pass % 10 != 0;
    made.thread = 0;
    made.run(in_step ? "11." : "1.");
    made.thread = 1;
    made.run(in_step ? "." : "1.");
  }
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 200, 2);
}

TEST_F(StepSearch, StepsMayDifferAndSomeBuildGraphs) {
  for (int step = 0; step < 400; ++step) {
    if (step % 10 == 5) {
      made.run(".f");
      made.build(1);
    }
    made.run(step / 20 % 4 == 1 ? "bcbcabcbcabcbcam" : "1a2a3am");
    if (step % 20 == 19) made.run(">.");
  }
  expect_steps(400);
}

TEST_F(StepSearch, GraphsInRotationWithAnEagerStepAreAStepEach) {
  made.run("1.2.3.kkkk.", 100);
  expect_steps(400);
}

TEST_F(StepSearch, ALoopThatTheHostDrivesIsPartOfAStep) {
  made.run("1>.1>.1>.1>.1>.1>..", 50);
  expect_steps(50);
}

TEST_F(StepSearch, AProgramMayChangePartWay) {
  made.run("1.", 150);
  made.run("abc.", 50);
  expect_steps(200);
}

TEST_F(StepSearch, TheLastStepEndsWhenItsWorkHas) {
  made.run("1", 50);
  made.call("cuCtxSynchronize", {}, kSecond);
  expect_steps(50);
}

TEST_F(StepSearch, RandomBatchesAreAStepEach) {
  std::mt19937 random(1);
  made.run("1m>.", 2);
  for (int step = 0; step < 300; ++step)
    made.run(std::array{"1m>.", "2m>.", "ababm>.", "cbcbm>."}[random() % 4]);
  made.run("1m>.", 2);
  expect_steps(304);
}

TEST_F(StepSearch, ALongRunIsCountedInFull) {
  made.run("1a2a3a4a5am.", 100'000);
  expect_steps(100'000);
}

TEST_F(StepSearch, StepsThatLoadCodeAtTheStartAreWarmUp) {
  for (const char kernel : {'a', 'b'})
    made.call("cuLaunchKernel",
              {.subject = static_cast<std::uint64_t>(kernel), .flags = TraceEvent::kFirstUse},
              kSecond);
  made.run(".");
  began = made.now();
  made.run("ab.", 29);
  expect_steps(29);
}

TEST_F(StepSearch, AKernelThatStandsInForAnotherInSomeStepsMarksNoLongerStep) {
  made.run("abxc>.abyc>.abxc>.abwc>.", 25);
  EXPECT_NEAR(static_cast<double>(made.finish().steps->count), 100, 1);
}

TEST_F(StepSearch, GraphStepsBeforeAFallToEagerOnesCount) {
  made.run("1.", 60);
  made.run("abcdefghijklmnopqrstuvwabcdefghijklmnopqrstuvwabcdefghijklmnopqrstuvwx.", 40);
  expect_steps(100);
}

TEST_F(StepSearch, WhatPyTorchDoesBeforeACaptureMarksNoLongerStep) {
  for (int capture = 0; capture < 20; ++capture) {
    made.run("1.", 4);
    made.call("cuCtxSynchronize");
    made.run("ff");
    made.call("cuStreamBeginCapture");
    made.build(1);
    made.run("1.", 4);
  }
  expect_steps(160);
}

TEST_F(StepSearch, EagerStepsAmongGraphsThatHaveAKernelBeforeThemCount) {
  made.run("k1.k2.abc.k3.k1.", 30);
  EXPECT_NEAR(static_cast<double>(made.finish().steps->count), 150, 1);
}

TEST_F(StepSearch, KernelsOfOneNameAreOneKernel) {
  for (std::uint64_t step = 0; step < 50; ++step) {
    made.reducer().add_note(std::string(kKernelNote) + std::to_string(1000 + step) +
                            "=7 attention");
    made.run("a");
    made.call("cuLaunchKernel", {.subject = 1000 + step});
    made.run("b.");
  }
  expect_steps(50);
}

TEST_F(StepSearch, StepsBeforeALongWaitForTheFirstRequestAreWarmUp) {
  made.run("1a.", 3);
  made.pause(kSecond);
  began = made.now();
  made.run("1a.", 100);
  expect_steps(100);
}

TEST_F(StepSearch, StepsThatAllLoadCodeAreSteps) {
  for (int step = 0; step < 50; ++step) {
    made.run("a");
    made.call("cuModuleLoadData");
    made.run("b.");
  }
  // The passes that hold the first step's calls are warm-up.
  EXPECT_EQ(made.finish().steps.value_or(trace::Steps()).count, 48);
}

TEST_F(StepSearch, LoadsThatNeverStopAreNoWarmUp) {
  for (int block = 0; block < 40; ++block) {
    made.run("1.", 4);
    made.call("cuModuleLoadData");
    made.run("1.");
  }
  expect_steps(200);
}

TEST_F(StepSearch, LoadsEveryFewPassesThatStopAreWarmUp) {
  for (int size = 0; size < 8; ++size) {
    made.run("1.", 2);
    made.call("cuModuleLoadData");
    made.run("1.");
  }
  made.run("1.", 20);
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 20, 1);
}

TEST_F(StepSearch, StepsThatEachLoadAndUnloadTheirKernelAreSteps) {
  for (int step = 0; step < 50; ++step) {
    made.call("cuModuleLoadData");
    made.run("a.");
    made.call("cuModuleUnload");
  }
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 50, 2);
}

TEST_F(StepSearch, ALoopThatReplacesItsModuleIsNoAutotuning) {
  for (int block = 0; block < 10; ++block) {
    made.call("cuModuleLoadData");
    made.run("abc.", 20);
    made.call("cuModuleUnload");
  }
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 200, 1);
}

TEST_F(StepSearch, ALoopBetweenTwoRoundsOfAutotuningIsKept) {
  const auto tune = [&] {
    for (int trial = 0; trial < 10; ++trial) {
      made.call("cuModuleLoadData");
      for (int repeat = 0; repeat < 5; ++repeat) {
        made.run("tu");
        made.call("cuEventSynchronize");
      }
      made.call("cuModuleUnload");
    }
    made.call("cuModuleLoadData");
  };
  tune();
  made.run("abc.", 100);
  tune();
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 100, 1);
}

TEST_F(StepSearch, ALongWarmUpLeavesTheFewStepsAfterIt) {
  for (int block = 0; block < 36; ++block) {
    made.run("1.", 4);
    made.call("cuModuleLoadData");
    made.run("1.");
  }
  made.run("1.", 20);
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 20, 1);
}

TEST_F(StepSearch, EachStepMayBuildAGraphOfAnotherStructure) {
  for (int step = 0; step < 100; ++step) {
    made.build(1, 2 + step);
    made.run("1.");
  }
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 100, 1);
}

TEST_F(StepSearch, ManyDifferentGraphsThatAreEachTriedOnceAreNoSteps) {
  for (int graph = 0; graph < 50; ++graph) {
    made.build(1, 2 + graph);
    made.run("1.");
  }
  made.run("2.", 20);
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 20, 1);
}

TEST_F(StepSearch, StepsThatWaitInAnotherWayCount) {
  for (int block = 0; block < 30; ++block) {
    made.run("1.", 5);
    made.run("1");
    made.call("cuMemcpyDtoH");
    made.run(".");
    made.run("1.", 4);
  }
  expect_steps(300);
}

TEST_F(StepSearch, AnEvaluationThatSharesOnlyTheLayersLeavesThemLayers) {
  made.run(">abcabcabcabcdededefg.", 200);
  made.run(">abcabcabcabch.", 50);
  EXPECT_NEAR(static_cast<double>(made.finish().steps.value().count), 250, 1);
}

TEST_F(StepSearch, ALongerLoopBeforeTheStepsIsKnown) {
  made.build(2, 5);
  made.run("1a.", 300);
  for (int step = 0; step < 100; ++step) {
    made.run("2");
    made.call("cuMemcpyDtoH");
  }
  const trace::ProcessSummary process = made.finish();
  EXPECT_EQ(process.steps.value().count, 100);
  EXPECT_NEAR(static_cast<double>(process.earlier_loop.value().count), 300, 1);
}

class ReadyProgram : public StepSearch {
 protected:
  void be_seen_ready() { made.reducer().begin_steps_at(made.now(), 20 * kMillisecond); }
};

TEST_F(ReadyProgram, KeepsTheStepsThatItMadeWhileItsLineWasRead) {
  made.run("1.", 30);
  be_seen_ready();
  made.run("1.", 70);
  expect_steps(100);
}

TEST_F(ReadyProgram, LosesAFewEarlyPassesOfWarmUp) {
  made.run("1.", 3);
  made.pause(200 * kMillisecond);
  be_seen_ready();
  began = made.now();
  for (int step = 0; step < 500; ++step) {
    made.pause(step > 0 ? kMillisecond : 0);
    made.run("1.");
  }
  expect_steps(500);
}

TEST_F(ReadyProgram, LosesAWarmUpThatAPauseFollows) {
  made.run("1.", 30);
  be_seen_ready();
  made.pause(kSecond);
  began = made.now();
  made.run("1.", 70);
  expect_steps(70);
}

TEST_F(ReadyProgram, IsToldIfItsOnlyLoopCameBefore) {
  made.run("1.", 30);
  made.pause(kSecond);
  be_seen_ready();
  const trace::ProcessSummary process = made.finish();
  EXPECT_THAT(trace::note_on_steps({{0, &process}}, ""),
              testing::HasSubstr("no loop follows its ready line"));
}

TEST(StepSearchFindsNone, InAProgramWithNoLoop) {
  for (const auto& [calls, times] :
       {std::pair{"abcdefg.hi>.", 1}, {"k", 1000}, {">.", 100}, {"abc", 32}, {"ab.", 3}}) {
    MadeUpTrace made;
    made.run(calls, times);
    made.run(".");
    EXPECT_FALSE(made.finish().steps) << calls;
  }
}

TEST(MarkedSteps, EndWhenTheWorkOfTheLastHas) {
  MadeUpTrace made({.step_range = "step"});
  made.reducer().add_note("range.7=step");
  const Nanoseconds began = made.now();
  for (int step = 0; step < 3; ++step) {
    const Nanoseconds entered = made.now();
    made.run("ab");
    made.reducer().add(
        {{.began = entered, .ended = made.now(), .subject = 7, .function = function_id("range")}});
  }
  made.call("cuCtxSynchronize", {}, kSecond);
  const Nanoseconds ended = made.now() - kMicrosecond;
  made.run("c.");
  const trace::Steps steps = made.finish().steps.value_or(trace::Steps());
  EXPECT_EQ(std::tuple(steps.began, steps.ended, steps.count), std::tuple(began, ended, 3));
}

TEST(MarkedSteps, JustBeforeTheReadyLineAreWarmUpIfAPauseFollows) {
  for (const auto& [pause, count] : {std::pair{Nanoseconds{0}, 2}, {kSecond, 1}}) {
    MadeUpTrace made({.step_range = "step"});
    made.reducer().add_note("range.7=step");
    const auto mark = [&](Nanoseconds began) {
      made.reducer().add(
          {{.began = began, .ended = began + 1, .subject = 7, .function = function_id("range")}});
    };
    mark(kSecond - kMillisecond);
    made.reducer().begin_steps_at(kSecond, 20 * kMillisecond);
    mark(kSecond + pause);
    EXPECT_EQ(made.finish().steps.value().count, count);
  }
}

TEST(MarkedSteps, ThatOverlapEachHaveAStart) {
  MadeUpTrace made({.step_range = "step"});
  made.reducer().add_note("range.7=step");
  for (const auto& [began, ended] : {std::pair{20, 30}, {40, 50}, {10, 60}})
    made.reducer().add(
        {{.began = began, .ended = ended, .subject = 7, .function = function_id("range")}});
  EXPECT_THAT(made.finish().steps.value().starts, testing::ElementsAre(10, 20, 40));
}

}  // namespace
}  // namespace graphbench::test
