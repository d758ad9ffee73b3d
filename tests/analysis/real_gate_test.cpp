// Verdicts on the results of real programs, healthy and with a fault.
#include "analysis/compare/comparison_output.h"
#include "analysis/formats/run_reader.h"
#include "tests/harness/results.h"

namespace graphbench::test {
namespace {

class RealResults : public testing::Test {
 protected:
  void SetUp() override {
    unpack(GRAPHBENCH_SOURCE "/results/h100/580.178.04/gate.tar.xz", scratch);
  }

  [[nodiscard]] Comparison compared(const std::string& program, const std::string& base,
                                    const std::string& next, const std::string& filter = "") const {
    const auto read = [&](const std::string& which) {
      return read_run_file(scratch.path(program + "-" + which + ".json"));
    };
    return compare(read(base), read(next), {NameFilter(filter)});
  }

  Scratch scratch;
};

TEST_F(RealResults, EachFaultFailsWithItsCauseAloneOnOneScreen) {
  for (const auto& [program, fault, cause] :
       {std::tuple{"server", "eager",
                   "Launches outside graphs rose from 6 to 39.6 a step. New at server.py:34"},
        {"server", "part",
         "Launches outside graphs rose from 6 to 32.9 a step. New at server.py:34"},
        {"server", "recap", "Captures of graphs rose from 0 to 0.1 a step. New at server.py:46"},
        {"server", "item", "Waits for the GPU rose from 0.05 to 1.05 a step. New at server.py:63."},
        {"batch_ceiling", "sick", "Launches outside graphs rose from 0 to 24.9 a step."},
        {"cache_leak", "sick", "Live graphs rose from 4 to 100."},
        {"host_loop", "sick", "Waits for the GPU rose from 1 to 21 a step."},
        {"injected_tracer", "sick", "The tracer libtracer.so is attached"},
        {"lazy_load", "sick", "Code is loaded in 1 step after the first."},
        {"query_each_step", "sick", "The host calls cuMemGetInfo once a step"},
        {"recapture", "sick", "Captures of graphs rose from 0 to 1 a step."}}) {
    const Comparison comparison = compared(program, "a", fault);
    EXPECT_THAT(comparison.reason, testing::StartsWith("a step takes")) << program;
    EXPECT_THAT(comparison.causes, ElementsAre(testing::StartsWith(cause)));
    EXPECT_LT(std::ranges::count(comparison_table(comparison, false), '\n'), 24) << program;
  }
  EXPECT_EQ(compared("cache_leak", "a", "sick", "DeviceBytes").gate, Gate::fail);
}

TEST_F(RealResults, UnchangedProgramsAndAnotherOrderOfCapturesPass) {
  EXPECT_EQ(compared("server", "a", "order").gate, Gate::pass);
  EXPECT_EQ(compared("server", "order", "a").gate, Gate::pass);
  int pairs = 0;
  for (const std::string& base : scratch.names()) {
    for (const std::string& next : scratch.names()) {
      const std::string program = base.substr(0, base.find('-'));
      // A healthy run is named by one letter.
      const std::size_t letter = program.size() + 1;
      if (base == next || !next.starts_with(program + "-") || base.at(letter + 1) != '.' ||
          next.at(letter + 1) != '.')
        continue;
      EXPECT_EQ(compared(program, base.substr(letter, 1), next.substr(letter, 1)).gate, Gate::pass)
          << base << next;
      ++pairs;
    }
  }
  EXPECT_EQ(pairs, 26);
}

TEST_F(RealResults, APooledBaseKeepsAnAudit) {
  const Comparison comparison =
      compare(pool_files({scratch.path("lazy_load-a.json"), scratch.path("lazy_load-b.json")}),
              read_run_file(scratch.path("lazy_load-sick.json")), {});
  EXPECT_THAT(comparison.causes, ElementsAre(HasSubstr("the kernel rescale")));
}

}  // namespace
}  // namespace graphbench::test
