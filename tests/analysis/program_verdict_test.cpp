// Verdicts on the rows of a user's program.
#include <gtest/gtest.h>

#include <random>

#include "analysis/ci/workload.h"
#include "analysis/formats/audit_json.h"
#include "analysis/formats/run_reader.h"
#include "analysis/trends/fleet.h"
#include "model/privacy.h"
#include "model/program.h"
#include "tests/harness/runs.h"

namespace graphbench::test {
namespace {

Series of_program(Series named, int samples, int failures = 0,
                  const std::string& cause = "SIGSEGV") {
  named.samples = with_failures(steady("", 1e9, samples), failures, cause).samples;
  return named;
}

Series totals(int failures, int runs = 10, const std::string& cause = "SIGSEGV") {
  return of_program(program_row("Total", "none"), runs, failures, cause);
}

Gate gate_between(std::vector<Series> base, std::vector<Series> next) {
  std::array runs = {our_run(std::move(base)), our_run(std::move(next))};
  for (Runs& run : runs) ungate_occasional_rows(run);
  return compare(runs[0], runs[1], {}).gate;
}

TEST(ProgramVerdict, OnlyAHigherRateOfFailureFailsAndANewKindNeverPasses) {
  EXPECT_EQ(gate_between({totals(1)}, {totals(3)}), Gate::pass);
  EXPECT_EQ(gate_between({totals(0)}, {totals(1)}), Gate::cannot_judge);
  EXPECT_EQ(gate_between({totals(1)}, {totals(1, 10, "timeout")}), Gate::cannot_judge);
  EXPECT_EQ(gate_between({totals(0)}, {totals(5)}), Gate::fail);
  EXPECT_EQ(gate_between({totals(0, 3)}, {totals(3, 3)}), Gate::fail);
  EXPECT_EQ(gate_between({totals(10, 100)}, {totals(30, 100)}), Gate::fail);
}

TEST(ProgramVerdict, ASlowerStartNamesThePartOfItsAccountThatGrew) {
  const auto run_with = [](double triton) {
    Series ready = program_row(kReadyCase, "none");
    ready.samples = steady("", 2e9 + triton, 10).samples;
    const Audit audit{
        .start = {kUntilReady,
                  {{"imports", 1e9},
                   {"compiling", 1e9 + triton, {{"XLA", 1e9}, {"Triton", triton, "app.py:3"}}}}}};
    return our_run({ready}, {{kCommandKey, "app"}, {kAuditKey, audit_fact(audit)}});
  };
  const Comparison comparison = compare(run_with(0), run_with(8e8), {});
  EXPECT_EQ(comparison.gate, Gate::fail);
  EXPECT_EQ(comparison.causes,
            std::vector<std::string>{"The start spends 1.80 s on compiling, and spent 1.00 s. "
                                     "Mostly Triton, at app.py:3."});
}

TEST(ProgramVerdict, StartsThatEndAtDifferentPointsAreNotJudged) {
  const auto run_with = [](double time, Context facts) {
    Series ready = program_row(kReadyCase, "none");
    ready.samples = steady("", time, 10).samples;
    facts[kCommandKey] = "app";
    return our_run({ready}, facts);
  };
  const Runs base = run_with(2e9, {{kReadyKey, "0123abcd"}});
  EXPECT_EQ(compare(base, run_with(3e9, {{kReadyKey, "0123abcd"}}), {}).gate, Gate::fail);
  for (const Context& other : {Context(), {{kReadyKey, "ffffffff"}}, {{kClientKey, "curl"}}}) {
    for (const double time : {1e9, 3e9}) {
      const Comparison comparison = compare(base, run_with(time, other), {});
      EXPECT_EQ(comparison.gate, Gate::cannot_judge);
      EXPECT_EQ(comparison.rows.at(0).judgement.rule, Rule::other_work);
    }
  }
}

TEST(ProgramVerdict, APoolOfARunAndABaselineHoldsNoWholeCommand) {
  const Runs run = our_run({totals(0)}, {{kCommandKey, "./app --private"}});
  const Runs other = our_run({totals(0)}, {{kCommandKey, "app # 0123abcd"}});
  EXPECT_EQ(published(pool_runs({run, other})).fact(kCommandKey).find("private"),
            std::string::npos);
}

TEST(ProgramVerdict, AColdRunHasItsOwnBaselineAndIsNotComparedWithAWarmOneInSilence) {
  const Runs warm = our_run({totals(0)}, {{kCommandKey, "app"}});
  const Runs cold = our_run({totals(0)}, {{kCommandKey, "app"}, {kColdKey, "true"}});
  EXPECT_NE(ci::Workload::derive(warm).name, ci::Workload::derive(cold).name);
  EXPECT_EQ(compare(warm, cold, {}).differences.at(0).key, kColdKey);
  for (const Runs& next : {warm, cold})
    EXPECT_EQ(compare(pool_runs({warm, cold}), next, {}).differences.at(0).key, kColdKey);
  EXPECT_TRUE(compare(pool_runs({warm, warm}), warm, {}).differences.empty());
}

TEST(ProgramVerdict, AFailureOfTheFirstRunIsNoNewsIfTheBaseHadItsLike) {
  const auto first_run = [](int failures) {
    return of_program(program_row(kFirstRunCase, "none"), 1, failures);
  };
  EXPECT_EQ(gate_between({first_run(0), totals(2)}, {first_run(1), totals(2)}), Gate::pass);
  EXPECT_EQ(gate_between({first_run(0), totals(0)}, {first_run(1), totals(0)}), Gate::cannot_judge);
}

TEST(ProgramVerdict, AProgramThatFailsAsOftenOnBothSidesSeldomFailsTheGate) {
  std::mt19937 random(1);
  for (const unsigned percent : {5, 20, 50}) {
    const auto flaky = [&] {
      int failures = 0;
      for (int run = 0; run < 10; ++run) failures += random() % 100 < percent ? 1 : 0;
      return totals(failures);
    };
    int alarms = 0;
    for (int trial = 0; trial < 500; ++trial)
      alarms += gate_between({flaky()}, {flaky()}) == Gate::fail ? 1 : 0;
    EXPECT_LE(alarms, 5) << percent;
  }
}

TEST(ProgramVerdict, ANodeFailsAFleetOnlyIfTheProgramFailsMoreOftenThere) {
  const auto fleet_gate = [](const std::vector<int>& failures) {
    std::vector<RunDigest> nodes;
    nodes.reserve(failures.size());
    for (const int count : failures) nodes.push_back(make_digest("", our_run({totals(count)}), {}));
    return judge_fleet(nodes, {}).gate;
  };
  EXPECT_EQ(fleet_gate({1, 0, 2, 1, 0, 1}), Gate::pass);
  EXPECT_EQ(fleet_gate({1, 0, 2, 1, 0, 8}), Gate::fail);
  EXPECT_EQ(fleet_gate({10, 10, 10, 10, 10, 10}), Gate::fail);
}

TEST(ProgramVerdict, ARowThatFewRunsHaveIsNotMissedButARegularOneIs) {
  const auto range = [](int samples) {
    return of_program(program_row(kRangeCase, "none", {{kNameAxis, "retry"}}), samples);
  };
  EXPECT_EQ(gate_between({totals(0), range(2)}, {totals(0)}), Gate::pass);
  EXPECT_EQ(gate_between({totals(0), range(2)}, {totals(0), range(6)}), Gate::pass);
  EXPECT_EQ(gate_between({totals(0), range(10)}, {totals(0), range(3)}), Gate::cannot_judge);
  EXPECT_EQ(gate_between({totals(0), range(10)}, {totals(0)}), Gate::fail);
}

}  // namespace
}  // namespace graphbench::test
