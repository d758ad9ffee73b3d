// The reduction of traces that real programs left on a GPU, against what the programs printed.
#include <numeric>

#include "analysis/compare/audit_change.h"
#include "analysis/compare/comparison_output.h"
#include "analysis/formats/audit_json.h"
#include "support/pattern.h"
#include "tests/harness/results.h"
#include "tests/harness/traces.h"

namespace graphbench::test {
namespace {

class KeptTraces : public testing::Test {
 protected:
  [[nodiscard]] trace::ProcessSummary reduced(const std::string& name) const {
    return reduce_kept_trace(scratch.read(name + ".trace"), {.keeps_calls = true});
  }

  Scratch scratch;
};

class RealTraces : public KeptTraces {
 protected:
  void SetUp() override { unpack(GRAPHBENCH_SOURCE "/tests/data/traces.tar.xz", scratch); }
};

class RealAudits : public KeptTraces {
 protected:
  void SetUp() override { unpack(GRAPHBENCH_SOURCE "/tests/data/audited.tar.xz", scratch); }

  [[nodiscard]] Audit audited(const std::string& name, bool has_cupti = true) const {
    return audit_of(reduced(name),
                    reduce_kept_trace(has_cupti ? scratch.read(name + ".work") : ""));
  }
};

class RealGate : public RealAudits {
 protected:
  [[nodiscard]] Comparison compared(const std::string& base, const std::string& next,
                                    std::size_t rounds, const std::string& filter = "") const {
    return compare(run_of_traces(std::vector(rounds, reduced(base))),
                   run_of_traces(std::vector(rounds, reduced(next))), {NameFilter(filter)});
  }
};

TEST_F(RealGate, NoLineIsCalledNewIfTheBaseHasFarFewerSteps) {
  auto base = run_of_traces({reduced("server_base")});
  const auto next = run_of_traces({reduced("server_item")});
  const auto place = [&] {
    const auto* waits = std::ranges::find(kCounts, Counted::syncs, &CountedInfo::which);
    return AuditChange(base, next, 1).place_text(*waits);
  };
  EXPECT_EQ(place(), "New at server.py:63.");
  Audit shorter = stored_audit(base).value();
  shorter.steps /= 3;
  base.context[kAuditKey] = audit_fact(shorter);
  EXPECT_EQ(place(), "Mostly at server.py:63.");
}

TEST_F(RealGate, OneRunASideSaysWhatWasLostThenWhyThenWhere) {
  for (const auto& [base, next, cause] :
       {std::tuple{"server_base", "server_item",
                   "^Waits for the GPU rose from 0.05 to 1.05 a step. New at server.py:63.$"},
        {"server_base", "server_eager",
         "^Launches outside graphs rose .* New at server.py:3., from server.py:59.$"},
        {"server_base", "server_recap",
         "^Captures of graphs rose from 0 to 0.1 a step. New at server.py:46, from server.py:57.$"},
        {"batch_ceiling0", "batch_ceiling1", "^Launches outside graphs rose from 0 to 2"},
        {"host_loop0", "host_loop1", "^Waits for the GPU rose from "}}) {
    const Comparison comparison = compared(base, next, 1);
    EXPECT_EQ(comparison.gate, Gate::fail) << next;
    EXPECT_THAT(comparison.reason,
                testing::ContainsRegex("^(a step|the steady phase) takes .*, and took "));
    EXPECT_THAT(comparison.causes, ElementsAre(testing::ContainsRegex(cause)));
    EXPECT_EQ(compared(base, next, 1, "Count").gate, Gate::fail) << next;
    EXPECT_EQ(compared(next, next, 1, "Count").gate, Gate::pass) << next;
    EXPECT_LT(std::ranges::count(comparison_table(comparison, false), '\n'), 16);
    EXPECT_LT(std::ranges::count(comparison_markdown(comparison), '\n'), 20);
  }
}

TEST_F(RealGate, MeansOverOtherGraphsNeitherImproveNorPass) {
  const Comparison comparison =
      compared("server_base", "server_eager", 5, "(LaunchCall|DeviceTime)/graph:all");
  EXPECT_EQ(comparison.gate, Gate::cannot_judge);
  EXPECT_THAT(comparison.reason, HasSubstr("2 inconclusive"));
}

TEST_F(RealTraces, GiveTheStepThatEachProgramMeasured) {
  const Pattern mean_step("mean_step(_us)?=([0-9.]+)");
  int checked = 0;
  for (const std::filesystem::path file : scratch.names()) {
    if (file.extension() != ".output") continue;
    const std::string output = scratch.read(file);
    const trace::Steps steps = reduced(file.stem()).steps.value_or(trace::Steps());
    const double step_us = static_cast<double>(steps.ended - steps.began) / kMicrosecond /
                           static_cast<double>(steps.count);
    EXPECT_NEAR(step_us / std::stod(std::string(mean_step.find(output).at(2))), 1, 0.05)
        << file << steps.count;
    ++checked;
  }
  EXPECT_GT(checked, 15);
}

TEST_F(RealTraces, AutotuningIsNoLoop) {
  EXPECT_GT(reduced("jax_one_call").counts[Counted::syncs], 100);
  EXPECT_FALSE(reduced("jax_one_call").steps);
  const std::string text = scratch.read("jax.trace");
  const std::size_t end = text.rfind('\n', text.find("cuGraphInstantiate"));
  ASSERT_GT(end, 0);
  EXPECT_FALSE(reduce_kept_trace(text.substr(0, end + 1)).steps);
}

TEST_F(RealTraces, AutotuningBetweenStepsAddsNoStep) {
  EXPECT_NEAR(static_cast<double>(reduced("jax_shapes").steps.value().count), 60, 1);
}

TEST_F(RealTraces, AWhileLoopOfGraphsThatXlaDrivesIsPartOfAStep) {
  EXPECT_NEAR(static_cast<double>(reduced("power_iteration").steps.value().count), 100, 1);
}

TEST_F(RealTraces, AKernelThatLoadsLateHasTheStallThatItCauses) {
  EXPECT_NEAR(static_cast<double>(reduced("lazy_load1").time_in(Call::module)) / kMillisecond, 50,
              5);
  EXPECT_LT(reduced("lazy_load0").time_in(Call::module), 5 * kMillisecond);
}

TEST_F(RealTraces, AServersPiecesStayApartAndItsRecapturesDoNot) {
  const trace::ProcessSummary server = reduced("server_recap");
  EXPECT_EQ(server.graphs.size(), 20);
  EXPECT_EQ(server.captures.count(), 60);
  EXPECT_EQ(server.graphs.at(0).identity, server.graphs.at(4).identity);
  EXPECT_NE(server.graphs.at(0).identity.fingerprint, server.graphs.at(5).identity.fingerprint);
}

TEST_F(RealAudits, HealthyProgramsHaveNoFindingWithOrWithoutCupti) {
  for (const char* name : {"batch_ceiling0", "host_loop0", "lazy_load0", "query_each_step0",
                           "recapture0", "server_base", "jaxjit"}) {
    for (const bool has_cupti : {true, false}) {
      const Audit audit = audited(name, has_cupti);
      EXPECT_GE(audit.steps, 200) << name;
      EXPECT_THAT(audit.findings, IsEmpty()) << name;
      EXPECT_THAT(audit.start_findings, IsEmpty()) << name;
    }
  }
}

TEST_F(RealAudits, TheAccountOfAServersStartAgreesWithItsRows) {
  const trace::ProcessSummary server = reduced("server_base");
  const StartAccount start = audited("server_base").start;
  EXPECT_EQ(start.total(), server.steps->began - server.driver_entered.wall + kMillisecond);
  EXPECT_EQ(start.find(StartPart::init).time, server.time_in(Call::init));
  EXPECT_EQ(start.find(StartPart::context).time, server.time_in(Call::context));
  EXPECT_NEAR(
      start.find(StartPart::modules).time / static_cast<double>(server.time_in(Call::module)), 1,
      0.01);
  // The allocations within a capture are a part of their own.
  EXPECT_THAT(start.find(StartPart::capture).time / server.captures.total(),
              AllOf(testing::Gt(0.5), testing::Le(1)));
}

TEST_F(RealAudits, EachFaultIsTheOnlyFindingAndItsFixGivesTheHealthyStep) {
  for (const auto& [name, kind, healthy] : {std::tuple{"batch_ceiling1", "eager", "batch_ceiling0"},
                                            {"host_loop1", "sync", "host_loop0"},
                                            {"lazy_load1", "late_load", "lazy_load0"},
                                            {"query_each_step1", "slow_call", "query_each_step0"},
                                            {"server_eager", "eager", "server_base"},
                                            {"server_item", "sync", "server_base"},
                                            {"server_recap", "rebuild", "server_base"}}) {
    const Audit audit = audited(name);
    ASSERT_THAT(audit.findings, ElementsAre(testing::Field(&AuditFinding::kind, kind))) << name;
    EXPECT_NEAR(audit.findings[0].predicted_step.value_or(0) / reduced(healthy).steps->mean(), 1,
                0.15)
        << name;
    EXPECT_NEAR(std::accumulate(audit.account.begin(), audit.account.end(), 0.0) / audit.step, 1,
                0.001)
        << name;
    EXPECT_EQ(audited(name, /*has_cupti=*/false).findings.at(0).kind, kind) << name;
  }
}

TEST_F(RealAudits, NameTheUsersLineAndTheLibrarysBelowIt) {
  const AuditFinding eager = audited("server_eager").findings.at(0);
  EXPECT_THAT(eager.where, testing::StartsWith("server.py:59, in step"));
  EXPECT_THAT(eager.text, testing::StartsWith("100 steps use no graph"));
  const AuditFinding wait = audited("server_item").findings.at(0);
  EXPECT_THAT(wait.where, testing::StartsWith("server.py:63, in step"));
  EXPECT_THAT(wait.text, HasSubstr("once a step for a copy of 8 bytes to the host"));
  const AuditFinding rebuild = audited("server_recap").findings.at(0);
  EXPECT_EQ(rebuild.where,
            "server.py:46, in capture, from server.py:57, from server.py:73; through "
            "torch/cuda/graphs.py:115, in capture_begin");
  EXPECT_EQ(rebuild.count, 40);
}

TEST_F(RealAudits, NameTheTracerTheKernelAndTheLoop) {
  EXPECT_THAT(audited("injected_tracer1").findings.at(0).text, HasSubstr("libtracer.so"));
  EXPECT_THAT(audited("lazy_load1").findings.at(0).text,
              HasSubstr("Step 111 loses 49.6 ms to the kernel rescale"));
  EXPECT_THAT(audited("host_loop1").findings.at(0).advice, HasSubstr("WHILE node"));
}

TEST_F(RealAudits, JaxWaitsWithNoCallAndTransformersHasAKernelForEachLength) {
  EXPECT_EQ(audited("jaxfloat").findings.at(0).kind, "sync");
  const Audit tokens = audited("generate");
  EXPECT_NEAR(static_cast<double>(tokens.steps), 48, 2);
  EXPECT_THAT(tokens.findings.at(0).advice, HasSubstr("in mid-step the host waits"));
}

}  // namespace
}  // namespace graphbench::test
