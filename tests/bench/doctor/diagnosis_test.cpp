// The choice of experiments and the diagnosis, on simulated machines: each cause, and its
// look-alikes.
#include <fmt/format.h>

#include <random>

#include "analysis/report/redaction.h"
#include "bench/doctor/doctor_output.h"
#include "tests/harness/results.h"
#include "tests/harness/simulated_machine.h"

namespace graphbench::test {
namespace {

using namespace doctor;
using enum Experiment;
using enum Spent;

/// Such as "persistence:shown unknown:unknown".
std::string found(const Diagnosis& diagnosis) {
  std::string text;
  for (const Finding& finding : diagnosis.findings)
    text +=
        fmt::format("{}{}:{}", text.empty() ? "" : " ", finding.cause, basis_name(finding.basis));
  return text;
}

bool lists(const std::vector<Reason>& reasons, const std::string& cause) {
  return std::ranges::count(reasons, cause, &Reason::cause) == 1;
}

bool sees(const Start& start, int gpu) {
  return start.gpus.empty() || std::ranges::count(start.gpus, gpu) > 0;
}

void slow_unless_held(Start& start) {
  if (start.experiment != held) delay(start, "cuInit", 4, asleep);
}

void always_slow(Start& start) {
  delay(start, "cuInit", 5, system);
}

void locked_for_80_s(Start& start) {
  delay(start, "cuInit", 80, system);
  if (start.experiment == again) start.nvml_took = 79 * kSecond;
  if (start.experiment == held) start.context_blocked = 78 * kSecond;
}

Xid xid(int code, const std::string& gpu) {
  return *parse_xid(fmt::format("NVRM: Xid (PCI:{}): {}, pid=1, name=a", gpu, code));
}

TEST(Diagnosis, HealthyMachinesHaveNoFindingDespiteNoise) {
  std::mt19937 random(1);
  std::exponential_distribution<double> noise(20);
  for (int trial = 0; trial < 300; ++trial) {
    SimulatedMachine lab(trial % 2 == 0 ? 1 : 8);
    lab.set_on_every_gpu("gpu_persistence", trial % 3 == 0 ? "disabled" : "enabled");
    const Diagnosis diagnosis = lab.diagnose([&](Start& start) {
      for (const char* phase : {"cuInit", "Context"}) delay(start, phase, noise(random), system);
      if (start.experiment == concurrent) delay(start, "Context", 0.4, asleep);
    });
    ASSERT_EQ(diagnosis.health, Health::healthy) << found(diagnosis);
    EXPECT_LT(lab.spent, 30 * kSecond);
  }
}

TEST(Diagnosis, TheEightySecondStartIsDescribedAndNotGuessedAt) {
  SimulatedMachine lab(8);
  const Diagnosis diagnosis = lab.diagnose(locked_for_80_s);
  ASSERT_EQ(found(diagnosis), "unknown:unknown");
  EXPECT_EQ(diagnosis.findings[0].summary,
            "The time is system CPU inside cuInit, and blocks other processes");
  EXPECT_THAT(diagnosis.findings[0].evidence,
              AllOf(Contains(HasSubstr("NVML was blocked too")),
                    Contains(HasSubstr("running was blocked too"))));
  for (const char* cause : {"persistence", "jit", "gpu_count", "mps", "host_memory", "preload"})
    EXPECT_TRUE(lists(diagnosis.ruled_out, cause)) << cause;
  EXPECT_TRUE(lists(diagnosis.not_ruled_out, "slow_gpu"));
  EXPECT_LE(lab.spent, lab.budget);
  EXPECT_THAT(doctor_text(lab.evidence, diagnosis), Not(HasSubstr("-pm 1")));
}

TEST(Diagnosis, EveryBudgetIsKeptAndNoneBringsAGuess) {
  for (int seconds = 81; seconds < 1500; seconds += 37) {
    SimulatedMachine lab(8);
    lab.budget = seconds * kSecond;
    EXPECT_EQ(found(lab.diagnose(locked_for_80_s)), "unknown:unknown") << seconds;
    EXPECT_LE(lab.spent, lab.budget);
  }
}

TEST(Diagnosis, NvmlThatIsAlwaysSlowIsNotCalledBlocked) {
  SimulatedMachine lab;
  lab.machine.nvml_took = 4 * kSecond;
  const Diagnosis diagnosis = lab.diagnose([](Start& start) {
    always_slow(start);
    start.nvml_took = 6 * kSecond;
  });
  EXPECT_EQ(diagnosis.findings.at(0).summary, "The time is system CPU inside cuInit");
}

TEST(Diagnosis, PersistenceIsBlamedOnlyIfItIsOffAndHoldingTheGpuHelps) {
  SimulatedMachine lab;
  EXPECT_EQ(found(lab.diagnose(slow_unless_held)), "idle_gpu:shown");
  lab.set_on_every_gpu("gpu_persistence", "disabled");
  EXPECT_EQ(found(lab.diagnose(slow_unless_held)), "persistence:shown");
  const Diagnosis unrelated = lab.diagnose(always_slow);
  EXPECT_EQ(found(unrelated), "unknown:unknown");
  EXPECT_TRUE(lists(unrelated.ruled_out, "persistence"));
  lab.budget = 13 * kSecond;
  EXPECT_TRUE(lists(lab.diagnose(slow_unless_held).not_ruled_out, "persistence"));
}

void wait_for_files(Start& start, const std::string& phase, double seconds) {
  delay(start, phase, seconds, asleep);
  start.threads.push_back({.phase = phase,
                           .name = "python",
                           .state = 'D',
                           .wait_channel = "filemap_fault",
                           .samples = 9});
  start.bytes_read[phase] = 900'000'000;
}

TEST(Diagnosis, AWaitForFilesIsAColdCacheIfItGoesAndASuspectIfItStays) {
  SimulatedMachine lab;
  lab.evidence.command = {"python"};
  for (const std::string phase : {"BeforeDriver", "cuInit", "ModuleLoad"}) {
    const Diagnosis cold = lab.diagnose([&](Start& start) {
      delay(start, "BeforeDriver", 3, user);
      if (start.experiment == first) wait_for_files(start, phase, 11);
    });
    ASSERT_EQ(found(cold), "cold_files:shown") << phase;
    EXPECT_EQ(cold.findings[0].lost, 11 * kSecond);
    EXPECT_THAT(cold.findings[0].evidence[0],
                AllOf(HasSubstr("900 MB"), HasSubstr("filemap_fault")));
    EXPECT_EQ(found(lab.diagnose([&](Start& start) { wait_for_files(start, phase, 11); })),
              "cold_files:suspected");
  }
  // Imports that keep the CPU busy, or that sleep for another reason, are the program's own affair.
  EXPECT_EQ(found(lab.diagnose([](Start& start) {
              delay(start, "BeforeDriver", 14, user);
              start.bytes_read["BeforeDriver"] = 900'000'000;
            })),
            "");
  EXPECT_EQ(found(lab.diagnose([](Start& start) { delay(start, "BeforeDriver", 14, asleep); })),
            "");
}

TEST(Diagnosis, AVisibleSettingIsSuspectedAtOnceAndTestedFirst) {
  SimulatedMachine lab;
  lab.evidence.command = {"python"};
  lab.machine.facts[kLoadingKey] = "EAGER";
  const auto loads_eagerly = [](Start& start) {
    if (start.experiment != lazy && start.experiment != control)
      delay(start, "ModuleLoad", 20, user);
  };
  lab.budget = 30 * kSecond;
  EXPECT_EQ(found(lab.diagnose(loads_eagerly)), "eager_loading:suspected");
  lab.budget = 65 * kSecond;
  EXPECT_EQ(found(lab.diagnose(loads_eagerly)), "eager_loading:shown");
}

TEST(Diagnosis, ASuspectIsBlamedForEveryPhaseThatItSlows) {
  for (const auto& [key, value, phase, cause] :
       {std::tuple{kLoadingKey, "EAGER", "ModuleLoad", "eager_loading"},
        {kConfidentialKey, "enabled", "cuInit", "confidential_computing"}}) {
    SimulatedMachine lab;
    lab.evidence.command = {"python"};
    lab.machine.facts[key] = value;
    lab.budget = 5 * kSecond;
    const Diagnosis diagnosis = lab.diagnose([slowed = phase](Start& start) {
      delay(start, "Context", 1.5, system);
      delay(start, slowed, 2.5, user);
      start.threads.push_back({.phase = slowed, .state = 'S', .system_call = "futex"});
    });
    ASSERT_EQ(found(diagnosis), std::string(cause) + ":suspected");
    EXPECT_GT(diagnosis.findings[0].lost, 4 * kSecond);
    EXPECT_THAT(diagnosis.findings[0].evidence, Not(Contains(HasSubstr("futex"))));
  }
}

TEST(Diagnosis, UntestedCompilingIsSuspectedOnlyOfUserCpu) {
  SimulatedMachine lab;
  lab.evidence.command = {"python"};
  lab.budget = 2500 * kMillisecond;
  const auto first_spends = [](Spent how) {
    return [how](Start& start) {
      if (start.experiment == control) return;
      delay(start, "cuInit", 0.6, system);
      if (start.experiment != first) return;
      delay(start, "ModuleLoad", 0.3, how);
      start.cache_growth_bytes = 4096;
    };
  };
  EXPECT_EQ(found(lab.diagnose(first_spends(user))), "jit:suspected");
  EXPECT_EQ(found(lab.diagnose(first_spends(system))), "");
}

TEST(Diagnosis, ASecondRunThatDoesNotFitTheBudgetIsMentioned) {
  SimulatedMachine lab;
  lab.evidence.command = {"python"};
  lab.budget = 60 * kSecond;
  const Diagnosis diagnosis = lab.diagnose([](Start& start) {
    if (start.experiment != control) delay(start, "BeforeDriver", 35, user);
  });
  EXPECT_THAT(diagnosis.notes, Contains(HasSubstr("no time for a second start")));
  EXPECT_EQ(lab.evidence.starts.back().experiment, control);
}

TEST(Diagnosis, ASlowFirstRunDoesNotMakeTheAnnouncedCountTooLow) {
  SimulatedMachine lab;
  lab.evidence.command = {"python"};
  lab.budget = 35 * kSecond;
  lab.diagnose(
      [](Start& start) { delay(start, "ModuleLoad", start.experiment == first ? 12 : 2, user); });
  ASSERT_EQ(lab.announced.size(), 1);
  EXPECT_LE(lab.evidence.starts.size() - 3, lab.announced[0]);
}

TEST(Diagnosis, CompilingIsBlamedOnlyForItsOwnPhaseAndInTheFrameworksWords) {
  SimulatedMachine lab;
  lab.evidence.command = {"python"};
  const auto jax = [](double compiling) {
    return [compiling](Start& start) {
      const bool is_cold = start.experiment == first || start.experiment == jit_cold;
      start.processes = {{.framework = "JAX"}};
      delay(start, "ModuleLoad", is_cold ? compiling + 0.25 : 0.25, user);
      delay(start, "Rest", is_cold ? 2.7 : 1, user);
      start.cache_growth_bytes = is_cold ? 4096 : 0;
    };
  };
  EXPECT_EQ(found(lab.diagnose(jax(0.05))), "");
  const Diagnosis diagnosis = lab.diagnose(jax(0.27));
  ASSERT_EQ(found(diagnosis), "jit:shown");
  EXPECT_EQ(diagnosis.findings[0].lost, 270 * kMillisecond);
  EXPECT_THAT(diagnosis.findings[0].fix, AllOf(HasSubstr("JAX"), Not(HasSubstr("TORCH"))));
}

TEST(Diagnosis, TakesTheFindingsOfAProgramsAccountThatNoExperimentCovers) {
  SimulatedMachine lab;
  lab.evidence.command = {"python"};
  const Diagnosis diagnosis = lab.diagnose([](Start& start) {
    const bool is_cold = start.experiment == first || start.experiment == jit_cold;
    delay(start, "ModuleLoad", is_cold ? 1.5 : 0.25, user);
    start.cache_growth_bytes = is_cold ? 4096 : 0;
    start.audit.start_findings = {{.kind = "jit", .lost = 3e9, .text = "XLA.", .compiler = "XLA"},
                                  {.kind = "jit", .lost = 1e9, .compiler = "the driver"},
                                  {.kind = "pinning", .lost = 1e8}};
  });
  ASSERT_EQ(diagnosis.findings.size(), 2);
  EXPECT_EQ(diagnosis.findings[0].summary, "XLA");
  EXPECT_THAT(diagnosis.findings[1].summary, HasSubstr("in the first start, and cached it"));
}

TEST(Diagnosis, AProgramIsRunNoMoreOftenThanWasAnnounced) {
  for (const int gpus : {1, 8}) {
    for (const char* phase : {"cuInit", "Context", "ModuleLoad"}) {
      SimulatedMachine lab(gpus);
      lab.evidence.command = {"python"};
      lab.diagnose([&](Start& start) { delay(start, phase, 1.5 * gpus, system); });
      ASSERT_EQ(lab.announced.size(), 1) << phase;
      // Three starts are the first, the control and the concurrent ones.
      EXPECT_LE(lab.evidence.starts.size() - 3, lab.announced[0]);
    }
  }
}

TEST(Diagnosis, ADelayThatPassesByItselfIsNoCure) {
  for (const int gpus : {1, 8}) {
    for (int slow_starts = 1; slow_starts < 8; ++slow_starts) {
      SimulatedMachine lab(gpus);
      lab.set_on_every_gpu("gpu_persistence", "disabled");
      int count = 0;
      const Diagnosis diagnosis = lab.diagnose([&](Start& start) {
        if (++count <= slow_starts) always_slow(start);
      });
      EXPECT_EQ(found(diagnosis), "unknown:unknown") << gpus << " GPUs, " << slow_starts;
    }
  }
}

TEST(Diagnosis, OneSlowGpuIsNamedWhereverItIs) {
  for (int slow = 0; slow < 8; ++slow) {
    SimulatedMachine lab(8);
    const Diagnosis diagnosis = lab.diagnose([&](Start& start) {
      if (sees(start, slow)) delay(start, "cuInit", 80, asleep);
    });
    ASSERT_EQ(found(diagnosis), "slow_gpu:shown");
    EXPECT_THAT(diagnosis.findings[0].summary,
                HasSubstr(fmt::format("GPU {0} (0000:0{0}:00.0) is", slow)));
  }
}

TEST(Diagnosis, ManyEquallySlowGpusAreNotOneBadOne) {
  SimulatedMachine lab(8);
  const Diagnosis diagnosis = lab.diagnose([](Start& start) {
    for (int gpu = 0; gpu < 8; ++gpu) delay(start, "cuInit", sees(start, gpu) ? 2 : 0, system);
  });
  ASSERT_EQ(found(diagnosis), "gpu_count:shown");
  EXPECT_THAT(diagnosis.findings[0].evidence[0], HasSubstr("8.50 s with 4"));
  EXPECT_TRUE(lists(diagnosis.ruled_out, "slow_gpu"));
}

TEST(Diagnosis, AColdJitIsShownByAPrivateCache) {
  SimulatedMachine lab;
  lab.evidence.command = {"program"};
  const auto compiles_in = [](const std::vector<Experiment>& experiments) {
    return [=](Start& start) {
      if (std::ranges::count(experiments, start.experiment) == 0) return;
      delay(start, "ModuleLoad", 9, user);
      start.cache_growth_bytes = 1000;
    };
  };
  EXPECT_EQ(found(lab.diagnose(compiles_in({first, jit_cold}))), "jit:shown");
  // Another process filled the shared cache while this one read cold files.
  EXPECT_EQ(found(lab.diagnose(compiles_in({first}))), "unknown:unknown");

  for (const char* state : {"disabled", "unwritable", "full"}) {
    lab.machine.facts[kJitCacheKey] = state;
    const Diagnosis diagnosis = lab.diagnose(compiles_in({first, again, jit_cold, lazy, eager}));
    ASSERT_EQ(found(diagnosis), "jit_cache:shown");
    EXPECT_THAT(diagnosis.findings[0].summary, HasSubstr(state));
  }
  EXPECT_EQ(lab.diagnose(compiles_in({})).health, Health::healthy);
}

TEST(Diagnosis, UserCpuInModuleLoadingIsNotAlwaysJit) {
  SimulatedMachine lab;
  lab.evidence.command = {"program"};
  const Diagnosis eagerly = lab.diagnose([](Start& start) {
    if (start.experiment != lazy) delay(start, "ModuleLoad", 6, user);
  });
  EXPECT_EQ(found(eagerly), "eager_loading:shown");
  EXPECT_TRUE(lists(eagerly.ruled_out, "jit"));
  const Diagnosis neither = lab.diagnose([](Start& start) { delay(start, "ModuleLoad", 6, user); });
  EXPECT_EQ(found(neither), "unknown:unknown");
  EXPECT_TRUE(lists(neither.ruled_out, "eager_loading"));
}

TEST(Diagnosis, ConnectionsAreBlamedOnlyIfTheyAreSetAndCostTime) {
  SimulatedMachine lab;
  const auto costs = [](double seconds) {
    return [=](Start& start) {
      delay(start, "Context", start.experiment == connections ? 0 : seconds, system);
    };
  };
  EXPECT_EQ(found(lab.diagnose(costs(4))), "unknown:unknown");
  lab.machine.facts[kConnectionsKey] = "32";
  EXPECT_EQ(found(lab.diagnose(costs(0.45))), "connections:shown");
  EXPECT_EQ(found(lab.diagnose(costs(0.02))), "");
}

TEST(Diagnosis, FindingsComeInOrderOfTimeLost) {
  SimulatedMachine lab;
  lab.machine.facts[kConnectionsKey] = "32";
  const Diagnosis diagnosis = lab.diagnose([](Start& start) {
    always_slow(start);
    if (start.experiment != connections) delay(start, "Context", 0.5, system);
  });
  EXPECT_EQ(found(diagnosis), "unknown:unknown connections:shown");
}

TEST(Diagnosis, OnlyAnXidFromASlowStartIsBlamed) {
  SimulatedMachine lab;
  const auto logs = [](int code, const char* gpu) {
    return [=](Start& start) {
      always_slow(start);
      start.xids.push_back(xid(code, gpu));
    };
  };
  EXPECT_EQ(found(lab.diagnose(logs(119, "0000:00:00"))), "gsp:shown");
  EXPECT_EQ(found(lab.diagnose(logs(119, "0000:77:00"))), "gsp:suspected");
  EXPECT_EQ(found(lab.diagnose(logs(43, "0000:00:00"))), "unknown:unknown");

  lab.machine.old_xids.push_back({xid(119, "0000:00:00"), 12 * 86'400 * kSecond});
  const Diagnosis diagnosis = lab.diagnose(always_slow);
  EXPECT_EQ(found(diagnosis), "unknown:unknown");
  EXPECT_THAT(diagnosis.notes, Contains(AllOf(HasSubstr("0000:00:00"), HasSubstr("12 days ago"))));
}

TEST(Diagnosis, MpsNeedsBothAServerAndAWaitOnASocket) {
  SimulatedMachine lab;
  const auto waits = [](Start& start) {
    delay(start, "cuInit", 5, asleep);
    start.threads.push_back({.phase = "cuInit", .state = 'S', .system_call = "recvmsg(socket)"});
  };
  EXPECT_EQ(found(lab.diagnose(waits)), "unknown:unknown");
  lab.machine.facts["mps_control_pipe"] = "present";
  EXPECT_EQ(found(lab.diagnose(waits)), "mps:suspected");
  EXPECT_EQ(found(lab.diagnose(always_slow)), "unknown:unknown");
}

TEST(Diagnosis, APreloadedLibraryIsSuspectedOnlyIfItInterceptsCuda) {
  SimulatedMachine lab;
  lab.machine.facts[kPreloadKey] = "/lib/libjemalloc.so";
  EXPECT_EQ(found(lab.diagnose(always_slow)), "unknown:unknown");
  lab.machine.facts[kCudaHooksKey] = lab.machine.facts[kPreloadKey] = "/lib/libvgpu.so";
  EXPECT_EQ(found(lab.diagnose(always_slow)), "preload:suspected");
  EXPECT_EQ(found(lab.diagnose([](Start& /*start*/) {})), "");
  const auto crowded = [](Start& start) {
    delay(start, "cuInit", start.experiment == concurrent ? 20 : 0, asleep);
  };
  EXPECT_EQ(found(lab.diagnose(crowded)), "preload:suspected concurrent_starts:shown");
}

TEST(Diagnosis, RuntimeSuspendNeedsASuspendedGpuBeforeEachSlowStart) {
  SimulatedMachine lab;
  const auto wakes = [](bool is_always_slow) {
    return [=](Start& start) {
      if (start.experiment == first) start.suspended_gpus.emplace_back("0000:00:00.0");
      if (start.experiment == first || is_always_slow) delay(start, "cuInit", 1.5, asleep);
    };
  };
  EXPECT_EQ(found(lab.diagnose(wakes(false))), "runtime_suspend:suspected");
  EXPECT_EQ(found(lab.diagnose(wakes(true))), "unknown:unknown");
}

TEST(Diagnosis, ASuspicionGivesWayToAnExperiment) {
  SimulatedMachine lab;
  lab.machine.facts["confidential_computing"] = "enabled";
  EXPECT_EQ(found(lab.diagnose(always_slow)), "confidential_computing:suspected");
  lab.set_on_every_gpu("gpu_persistence", "disabled");
  const Diagnosis diagnosis = lab.diagnose(slow_unless_held);
  EXPECT_EQ(found(diagnosis), "persistence:shown");
  EXPECT_TRUE(lists(diagnosis.not_ruled_out, "confidential_computing"));
}

TEST(Diagnosis, CompactionCountsOnlyIfItTookTheTime) {
  SimulatedMachine lab;
  const auto waits_for = [](Nanoseconds time) {
    return [=](Start& start) {
      always_slow(start);
      start.compaction_stalls = 500;
      start.memory_wait = time;
    };
  };
  EXPECT_EQ(found(lab.diagnose(waits_for(4 * kSecond))), "host_memory:suspected");
  EXPECT_EQ(found(lab.diagnose(waits_for(kMillisecond))), "unknown:unknown");
}

TEST(Diagnosis, WhatWasNotReadIsNotRuledOut) {
  SimulatedMachine lab;
  lab.machine.facts.erase("confidential_computing");
  lab.machine.unread = {{kKernelLogKey, "no"}, {kPowerKey, "no"}};
  const Diagnosis diagnosis = lab.diagnose([](Start& start) {
    always_slow(start);
    start.compaction_stalls = start.memory_wait = std::nullopt;
  });
  for (const char* cause : {"gsp", "runtime_suspend", "confidential_computing", "host_memory"})
    EXPECT_TRUE(lists(diagnosis.not_ruled_out, cause)) << cause;
}

TEST(Redaction, RemovesWholeNamesOnly) {
  const Context names = {
      {"node7", "<host>"}, {"node7.example.org", "<host>"}, {"al", "<user>"}, {"", "<user>"}};
  EXPECT_EQ(report::without_names("al@node7.example.org:/home/bo/al_x also node77", names),
            "<user>@<host>:/home/<user>/<user>_x also node77");
}

}  // namespace
}  // namespace graphbench::test
