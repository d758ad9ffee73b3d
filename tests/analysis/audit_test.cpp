// Findings and predictions, on made-up programs whose GPU is simulated apart from the product's.
#include <fmt/format.h>

#include <numeric>
#include <random>

#include "analysis/audit/examination.h"
#include "analysis/formats/audit_json.h"
#include "analysis/report/audit_text.h"
#include "support/errors.h"
#include "tests/harness/results.h"
#include "tests/harness/traces.h"

namespace graphbench::test {
namespace {

using testing::Field;

class MadeUpProgram {
 public:
  static constexpr std::uint64_t kPinned = 0x1000;
  static constexpr std::uint64_t kPageable = 0x9000;

  MadeUpProgram() {
    made.call("driver_entered");
    made.call("cuMemHostAlloc", {.subject = kPinned, .amount = 64});
    build(1, 100);
    made.pause(kSecond);
  }

  void host(int microseconds) { made.pause(microseconds * kMicrosecond); }

  void kernels(int count, int each_us, std::uint64_t stream = 0) {
    for (std::uint64_t kernel = 0; kernel < static_cast<std::uint64_t>(count); ++kernel) {
      const std::uint64_t name = 1000 * each_us + kernel;
      made.reducer().add_note(fmt::format("{}{}={} k", kKernelNote, name, name));
      host(5);
      made.call("cuLaunchKernel", {.subject = name, .object = stream}, 3 * kMicrosecond);
      give(work_key(Call::kernel, name, 0), each_us, stream);
    }
  }

  /// Each of its kernels takes 1 us.
  void launch(std::uint64_t graph = 1) {
    made.call("cuGraphLaunch", {.subject = graph}, 3 * kMicrosecond);
    give(work_key(Call::launch, sizes_.at(graph), 0), sizes_.at(graph), 0);
  }

  void build(std::uint64_t graph, int kernels, bool fails_to_update = false) {
    made.call("cuStreamBeginCapture");
    host(kernels);
    made.call("cuStreamEndCapture", {.subject = 77});
    if (fails_to_update)
      made.call("cuGraphExecUpdate", {.subject = graph, .detail = 2, .result = 910});
    made.build(graph, sizes_[graph] = kernels);
    made.call("cuGraphDestroy", {.subject = 77});
  }

  void wait() { made.call("cuStreamSynchronize", {}, until(ends_[0])); }

  void copy_back(std::uint64_t to) {
    give(work_key(Call::copy, 0, 4), 2, 0);
    made.call("cuMemcpyDtoHAsync", {.subject = to, .amount = 4},
              to == kPinned ? kMicrosecond : until(ends_[0]));
  }

  void record(std::uint64_t event) {
    made.call("cuEventRecord", {.subject = event});
    events_[event] = ends_[0];
  }

  void wait_for(std::uint64_t event) {
    made.call("cuEventSynchronize", {.subject = event}, until(events_[event]));
  }

  Audit audit(bool has_cupti = true) {
    return audit_of(made.finish(), has_cupti ? timed_ : trace::ProcessSummary());
  }

  MadeUpTrace made{{.keeps_calls = true}};

 private:
  void give(std::uint64_t key, int microseconds, std::uint64_t stream) {
    const Nanoseconds took = microseconds * kMicrosecond;
    ends_[stream] = std::max(ends_[stream], made.now()) + took + kMicrosecond;
    timed_.work_times.add(
        {.subject = key, .object = 1, .amount = static_cast<std::uint64_t>(took)});
  }

  [[nodiscard]] Nanoseconds until(Nanoseconds end) const {
    return std::max<Nanoseconds>(end - made.now(), 0) + 2 * kMicrosecond;
  }

  trace::ProcessSummary timed_;
  std::map<std::uint64_t, int> sizes_;
  std::map<std::uint64_t, Nanoseconds> ends_;
  std::map<std::uint64_t, Nanoseconds> events_;
};

using MadeUpStep = std::function<void(MadeUpProgram&, int)>;

Audit audit_steps(const MadeUpStep& step, int steps = 100, bool has_cupti = true) {
  MadeUpProgram program;
  for (int number = 0; number < steps; ++number) step(program, number);
  program.wait();
  return program.audit(has_cupti);
}

/// The faulty program's only finding, whose prediction must be the fixed program's step.
AuditFinding expect_fault(const std::string& kind,
                          const std::function<void(MadeUpProgram&, int, bool)>& step) {
  const Audit fixed =
      audit_steps([&](MadeUpProgram& program, int number) { step(program, number, false); });
  const Audit faulty =
      audit_steps([&](MadeUpProgram& program, int number) { step(program, number, true); });
  EXPECT_THAT(fixed.findings, IsEmpty());
  EXPECT_THAT(faulty.findings, ElementsAre(Field(&AuditFinding::kind, kind)));
  EXPECT_NEAR(faulty.findings.at(0).predicted_step.value_or(0) / fixed.step, 1, 0.15)
      << report::audit_text(faulty, 200) << report::audit_text(fixed, 200);
  return faulty.findings.at(0);
}

TEST(AuditFinds, EagerWorkInAllStepsOrFromSomeStepOn) {
  for (const int first : {0, 60}) {
    const AuditFinding found =
        expect_fault("eager", [&](MadeUpProgram& program, int step, bool is_faulty) {
          is_faulty&& step >= first ? program.kernels(100, 1) : program.launch();
          program.wait();
        });
    EXPECT_THAT(found.text,
                HasSubstr(first == 0 ? "The steps use no graph: 100 kernels a step"
                                     : "From step 61 on, the steps use no graph: 4,000 kernels"));
  }
}

TEST(AuditFinds, AProfilerOnlyIfMostLaunchesAfterItAreSlow) {
  const auto findings_if_slow_from = [](int first, int last, Nanoseconds took) {
    return audit_steps(
               [=](MadeUpProgram& program, int step) {
                 if (step == 20) program.made.call("own_profiler");
                 program.made.call("cuGraphLaunch", {.subject = 1},
                                   step >= first && step <= last ? took : 3 * kMicrosecond);
                 program.wait();
               },
               100, false)
        .findings;
  };
  const auto has_tracer = testing::Contains(Field(&AuditFinding::kind, "tracer"));
  EXPECT_THAT(findings_if_slow_from(20, 100, 90 * kMicrosecond), has_tracer);
  EXPECT_THAT(findings_if_slow_from(50, 50, 10 * kMillisecond), testing::Not(has_tracer));
}

TEST(AuditFinds, AQueryOnlyOnAThreadThatLaunches) {
  const auto findings_on = [](int thread) {
    return audit_steps([=](MadeUpProgram& program, int /*step*/) {
             program.launch();
             program.wait();
             program.made.thread = thread;
             program.made.call("cuMemGetInfo", {}, kMillisecond);
             program.made.thread = 0;
           })
        .findings;
  };
  EXPECT_THAT(findings_on(0), ElementsAre(Field(&AuditFinding::kind, "slow_call")));
  EXPECT_THAT(findings_on(1), IsEmpty());
}

TEST(AuditFinds, ALateLeakInARankThatLosesLessThanAnother) {
  std::vector<trace::ProcessSummary> processes;
  for (const int rank : {0, 1}) {
    MadeUpProgram program;
    program.made.reducer().add_note(fmt::format("{}={}", kRankNote, rank));
    for (std::uint64_t step = 1; step <= 100; ++step) {
      program.launch();
      program.wait();
      if (rank == 0) program.made.call("cuMemGetInfo", {}, kMillisecond);
      if (rank == 1 && step > 30)
        program.made.call("cuMemAlloc", {.subject = step << 20, .amount = 1 << 20});
    }
    processes.push_back(program.made.finish());
  }
  audit::Evidence evidence;
  evidence.add_run({std::move(processes), {.began = {kSecond - kMillisecond}}});
  const Audit audit =
      audit::examine(evidence, [](const auto&, const auto&) { return audit::SourceLines(); });
  EXPECT_THAT(audit.findings,
              ElementsAre(Field(&AuditFinding::kind, "slow_call"),
                          Field(&AuditFinding::text, HasSubstr("In rank 1: Device memory"))));
}

TEST(AuditFinds, ManySmallCopiesBeforeAGraph) {
  EXPECT_THAT(expect_fault("eager",
                           [](MadeUpProgram& program, int /*step*/, bool is_faulty) {
                             for (int copy = 0; copy < (is_faulty ? 40 : 3); ++copy)
                               program.made.call("cuMemcpyDtoDAsync", {}, 4 * kMicrosecond);
                             program.launch();
                             program.wait();
                           })
                  .text,
              HasSubstr("Part of each step is outside graphs: 40 small operations a step"));
}

TEST(AuditFinds, ALateLoadEarlyInTheRun) {
  EXPECT_THAT(expect_fault("late_load",
                           [](MadeUpProgram& program, int step, bool is_faulty) {
                             if (is_faulty && step == 10)
                               program.made.call("cuModuleLoadData", {}, 50 * kMillisecond);
                             program.launch();
                             program.wait();
                           })
                  .text,
              HasSubstr("loses 50.0 ms"));
}

TEST(AuditFinds, WhatWouldPreventACapture) {
  const Audit audit = audit_steps([](MadeUpProgram& program, int /*step*/) {
    program.kernels(50, 1);
    program.copy_back(MadeUpProgram::kPageable);
    program.made.call("cuMemAlloc");
    program.kernels(40, 2);
    program.wait();
  });
  EXPECT_THAT(
      audit.findings.at(0).advice,
      HasSubstr("allocates or frees memory once a step, and waits for the GPU once a step"));
}

TEST(AuditFinds, ARebuildAndWhatDiffered) {
  EXPECT_THAT(expect_fault("rebuild",
                           [](MadeUpProgram& program, int /*step*/, bool is_faulty) {
                             if (is_faulty) program.build(1, 100);
                             program.launch();
                             program.wait();
                           })
                  .text,
              HasSubstr("once a step. Each has the kernels and shapes of an earlier one"));
  const Audit growing = audit_steps([](MadeUpProgram& program, int step) {
    if (step % 10 == 5) program.build(1, 100 + step);
    program.launch();
    program.kernels(1, 1);
    program.wait();
  });
  EXPECT_THAT(growing.findings.at(0).text,
              HasSubstr("other kernels than any before it, such as (195 nodes) after (185 nodes)"));
}

TEST(AuditFinds, OneCauseInNewGraphsAndTheEagerStepsThatWarmThemUp) {
  EXPECT_THAT(expect_fault("rebuild",
                           [](MadeUpProgram& program, int step, bool is_faulty) {
                             if (is_faulty && step % 10 == 6) program.build(1, 101 + step / 10);
                             is_faulty&& step % 10 == 4 ? program.kernels(100, 1)
                                                        : program.launch();
                             program.wait();
                           })
                  .text,
              HasSubstr("Warming them up takes 10 steps"));
}

TEST(AuditFinds, AFailedUpdateWithItsReasonAndNoRebuildBesideIt) {
  EXPECT_THAT(expect_fault("failed_update",
                           [](MadeUpProgram& program, int step, bool is_faulty) {
                             if (is_faulty && step % 4 == 2) program.build(1, 100, true);
                             program.launch();
                             program.wait();
                           })
                  .text,
              AllOf(HasSubstr("25 times in 100 steps"), HasSubstr("the topology changed")));
}

TEST(AuditFinds, AReadBackThatPinnedMemoryAndAnEventWouldHide) {
  EXPECT_THAT(expect_fault("sync",
                           [](MadeUpProgram& program, int step, bool is_faulty) {
                             program.host(70);
                             program.launch();
                             program.copy_back(is_faulty ? MadeUpProgram::kPageable
                                                         : MadeUpProgram::kPinned);
                             if (is_faulty) return;
                             program.record(1 + step % 2);
                             program.wait_for(2 - step % 2);
                           })
                  .text,
              HasSubstr("once a step for a copy of 4 bytes to the host"));
}

TEST(AuditFinds, AWaitInMidStepOrBeforeTheHostsOwnWork) {
  for (const int kernels_after : {0, 2}) {
    expect_fault("sync", [&](MadeUpProgram& program, int /*step*/, bool is_faulty) {
      program.launch();
      if (is_faulty) program.wait();
      program.host(40);
      program.kernels(kernels_after, 9);
      program.wait();
    });
  }
}

TEST(AuditFinds, AnAllocationInEachStep) {
  EXPECT_THAT(expect_fault("slow_call",
                           [](MadeUpProgram& program, int /*step*/, bool is_faulty) {
                             if (is_faulty)
                               program.made.call("cuMemAlloc", {.subject = 0x5000, .amount = 8},
                                                 60 * kMicrosecond);
                             program.launch();
                             program.wait();
                             if (is_faulty)
                               program.made.call("cuMemFree", {.subject = 0x5000},
                                                 30 * kMicrosecond);
                           })
                  .text,
              HasSubstr("cuMemAlloc once a step, for 60.0 us each, and cuMemFree once a step"));
}

TEST(AuditFinds, ALeakWhateverItCostsButNoCacheThatFillsUp) {
  const auto allocating_until = [](int last) {
    return audit_steps([=](MadeUpProgram& program, int step) {
      if (step < last)
        program.made.call("cuMemAlloc", {.subject = 0x10000U + 0x1000U * step, .amount = 1000});
      program.launch();
      program.wait();
    });
  };
  EXPECT_THAT(allocating_until(100).findings,
              ElementsAre(Field(&AuditFinding::text, HasSubstr("Device memory keeps growing"))));
  EXPECT_THAT(allocating_until(60).findings, IsEmpty());

  const auto kinds_with_cache_of = [](int size) {
    const Audit audit = audit_steps([=](MadeUpProgram& program, int step) {
      if (step >= size) program.made.call("cuGraphExecDestroy", {.subject = 2U + step - size});
      program.build(2 + step, 100);
      program.launch(2 + step);
      program.wait();
    });
    std::vector<std::string> kinds;
    std::ranges::transform(audit.findings, std::back_inserter(kinds), &AuditFinding::kind);
    return kinds;
  };
  EXPECT_THAT(kinds_with_cache_of(1000), ElementsAre("leak", "rebuild"));
  EXPECT_THAT(kinds_with_cache_of(10), ElementsAre("rebuild"));
}

TEST(AuditFindsNothing, InEagerWorkThatKeepsTheGpuBusyOrInOneWaitAStep) {
  for (const bool has_cupti : {true, false}) {
    EXPECT_THAT(audit_steps(
                    [](MadeUpProgram& program, int /*step*/) {
                      program.kernels(50, 30);
                      program.wait();
                    },
                    100, has_cupti)
                    .findings,
                IsEmpty());
  }
  for (const bool reads_back : {true, false}) {
    EXPECT_THAT(audit_steps([&](MadeUpProgram& program, int /*step*/) {
                  program.host(reads_back ? 10 : 300);
                  program.launch();
                  if (reads_back) program.copy_back(MadeUpProgram::kPinned);
                  program.wait();
                }).findings,
                IsEmpty());
  }
}

TEST(AuditFindsNothing, InTwoGraphsThatTakeTurnsWithAWaitAfterEach) {
  const Audit audit = audit_steps([](MadeUpProgram& program, int step) {
    if (step == 0) program.build(2, 30), program.build(3, 40);
    program.launch(2 + step % 2);
    program.wait();
  });
  EXPECT_GT(audit.steps, 0);
  EXPECT_THAT(audit.findings, IsEmpty());
}

TEST(AuditFindsNothing, InASlowCallThatTheGpusWorkHides) {
  EXPECT_THAT(audit_steps([](MadeUpProgram& program, int /*step*/) {
                program.launch();
                program.made.call("cuMemGetInfo", {}, 50 * kMicrosecond);
                program.wait();
              }).findings,
              IsEmpty());
}

TEST(AuditOfAnyProgram, AddsUpAndIsInOrder) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<std::size_t> calls(2 + random() % 8);
    for (std::size_t& call : calls) call = random() % 9;
    const Audit audit = audit_steps(
        [&](MadeUpProgram& program, int /*step*/) {
          const std::array<std::function<void()>, 9> choices = {
              [&] { program.host(static_cast<int>(random() % 200)); },
              [&] { program.kernels(5, 2); },
              [&] { program.kernels(3, 20, 7); },
              [&] { program.wait(); },
              [&] { program.build(1, 100); },
              [&] { program.copy_back(MadeUpProgram::kPageable); },
              [&] { program.record(1); },
              [&] { program.wait_for(1); },
              [&] { program.made.call("cuMemFree", {}, 9 * kMicrosecond); }};
          program.launch();
          for (const std::size_t call : calls) choices.at(call)();
        },
        30, trial % 2 == 0);
    ASSERT_GT(audit.steps, 0) << trial;
    EXPECT_NEAR(std::accumulate(audit.account.begin(), audit.account.end(), 0.0) / audit.step, 1,
                0.001)
        << trial;
    EXPECT_LE(audit.gpu_busy.value_or(0), 1.001 * audit.step) << trial;
    EXPECT_TRUE(std::ranges::is_sorted(audit.findings, std::greater(), &AuditFinding::lost))
        << trial;
    for (const AuditFinding& finding : audit.findings)
      EXPECT_GT(finding.predicted_step.value_or(1), 0) << trial;
  }
}

TEST(AuditOfAnyProgram, EndsEvenIfTheFlagsOfABuildWereOverwritten) {
  const Audit audit = audit_steps([](MadeUpProgram& program, int step) {
    if (step == 50) program.made.call("cuStreamBeginCapture", {.flags = TraceEvent::kFirstUse});
    if (step == 50) program.made.call("cuStreamEndCapture", {.flags = TraceEvent::kFirstUse});
    program.launch();
    program.wait();
  });
  EXPECT_EQ(audit.steps, 100);
}

TEST(AuditOfALongRun, IsOfItsLatestStepsAndSaysSo) {
  MadeUpProgram program;
  for (std::size_t step = 0; step < trace::CallLog::kMostCalls / 100 + 1000; ++step) {
    program.launch();
    program.wait();
    for (int query = 0; query < 98; ++query) program.made.call("cuMemGetInfo");
  }
  const Audit audit = program.audit();
  EXPECT_THAT(audit.notes, ElementsAre(HasSubstr("from the last")));
  EXPECT_NEAR(audit.findings.at(0).lost / static_cast<double>(audit.steps), 98e3, 1e3);
}

TEST(AStoredAudit, ReadsAsItWasAndNamesItsDamage) {
  const Audit audit = audit_steps([](MadeUpProgram& program, int /*step*/) {
    program.kernels(100, 1);
    program.wait();
  });
  graphbench::Run run;
  run.context[kAuditKey] = audit_fact(audit);
  EXPECT_EQ(report::audit_text(*stored_audit(run), 100), report::audit_text(audit, 100));
  for (const std::string list : {"findings", "chart", "notes"}) {
    OutputJson lacking = audit_json(audit);
    lacking.erase(list);
    run.context[kAuditKey] = lacking.dump();
    EXPECT_THAT([&] { stored_audit(run); }, testing::ThrowsMessage<UsageError>(HasSubstr(list)));
  }
  run.context[kAuditKey] = R"({"step": {"count": "many"}})";
  EXPECT_THAT([&] { stored_audit(run); },
              testing::ThrowsMessage<UsageError>(
                  HasSubstr("graphbench_audit of the results is damaged: step.count")));
}

}  // namespace
}  // namespace graphbench::test
