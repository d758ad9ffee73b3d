#include <gmock/gmock.h>

#include <numeric>
#include <span>

#include "analysis/sweep/sweep_output.h"
#include "support/strings.h"
#include "tests/harness/simulated_series.h"

namespace graphbench::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kFirstRow = "Graph/A/profiler:none";
constexpr const char* kSecondRow = "Graph/B/profiler:none";

/// A letter for each set-up: '.' is healthy, 'c' crashes, 'f' faults the GPU, 'h' hangs, 's'
/// stalls, 'k' skips the row, 'p' has a long tail, and a digit is that many times 10% slower.
Sample sample_of_kind(char kind, std::mt19937& random) {
  if (kind == 'c' || kind == 'f') return crashed_sample(kind == 'f' ? 700 : 0);
  if (kind == 'h') {
    const Failure hang = Failure{Failure::Kind::timeout, "timed out"}.in_phase("Detach");
    return {.outcome = Outcome::failed, .message = hang.message(), .failure = hang};
  }
  if (kind == 'k') return {.outcome = Outcome::skipped, .message = "needs CUDA 99"};
  const double noise = 1 + static_cast<double>(random() % 100) / 10'000;
  const double time =
      kind == 's' ? 80e9 : 1e5 * (std::isdigit(kind) != 0 ? 1 + 0.1 * (kind - '0') : 1);
  return {.real_ns = time * noise, .counters = {{kP99Counter, (kind == 'p' ? 2000 : 110) * noise}}};
}

/// 'u' in the first pattern is a set-up that cannot load.
SimulatedSeries series_like(const std::string& first, const std::string& second = "") {
  std::vector<Series> rows = {named(kFirstRow)};
  if (!second.empty()) rows.push_back(named(kSecondRow));
  SimulatedSeries series(first.size(), rows,
                         [=, random = std::mt19937(1)](std::size_t setup, const std::string& row,
                                                       int /*step*/) mutable {
                           return sample_of_kind((row == kFirstRow ? first : second)[setup],
                                                 random);
                         });
  for (std::size_t setup = 0; setup < first.size(); ++setup) {
    if (first[setup] == 'u') series.unloadable.insert(setup);
  }
  return series;
}

TEST(Bisection, FindsEveryKindOfBreakAndFixAtEveryPlace) {
  constexpr std::size_t kSetups = 7;
  for (const char kind : std::string("cfhsp2")) {
    for (std::size_t place = 1; place < kSetups; ++place) {
      const sweep::Result broken =
          series_like(std::string(place, '.') + std::string(kSetups - place, kind)).bisect();
      EXPECT_EQ(broken.first_bad, place) << kind << broken.reason;
      EXPECT_EQ(broken.gate, Gate::fail);
      const sweep::Result fixed =
          series_like(std::string(place, kind) + std::string(kSetups - place, '.')).bisect();
      EXPECT_EQ(fixed.first_fixed, place) << kind << fixed.reason;
      EXPECT_EQ(fixed.gate, Gate::pass);
      EXPECT_TRUE(broken.is_monotonic && fixed.is_monotonic && !fixed.first_bad);
    }
  }
  EXPECT_EQ(series_like("...kk", ".....").bisect().first_bad, 3);
}

TEST(Bisection, StepsAroundWhatItCannotTestAndSaysSo) {
  const sweep::Result around = series_like("u..uuu.ucccu").bisect();
  EXPECT_EQ(around.first_bad, 8);
  EXPECT_THAT(around.warnings, Contains(HasSubstr("may change as early as 7")));
  EXPECT_EQ(around.setups[7].verdict, sweep::SetupVerdict::untestable);
  EXPECT_EQ(series_like("uu.u").bisect().gate, Gate::cannot_judge);
  EXPECT_EQ(series_like("kk..cc").bisect().first_bad, 4);
}

TEST(Bisection, TheFirstBadSetUpIsTheFirstWithAnyHarm) {
  for (const std::string pattern : {"....9c", "....9h", "....cs", "....p9", "....999ccc"}) {
    const sweep::Result result = series_like(pattern).bisect();
    EXPECT_EQ(result.first_bad, 4) << pattern << ": " << result.reason;
    EXPECT_EQ(result.setups[4].verdict, sweep::SetupVerdict::fail) << pattern;
  }
  EXPECT_EQ(series_like("...c..22").bisect().first_bad, 3);
  EXPECT_EQ(series_like(".....c", "....99").bisect().first_bad, 4);
}

TEST(Bisection, ASetUpPassesOnlyIfItHasNoHarmInAnyRow) {
  for (std::size_t slow = 1; slow < 11; ++slow) {
    std::string second(12, '.');
    second[slow] = '9';
    const sweep::Result result = series_like("...........c", second).bisect();
    EXPECT_NE(result.setups[slow].verdict, sweep::SetupVerdict::pass) << slow;
  }
}

TEST(Bisection, SaysWhenTheResultsAreNotMonotonic) {
  for (const std::string pattern : {"..c.....ccc", "..cccccc..c", "..3.....333"}) {
    const sweep::Result result = series_like(pattern).bisect();
    EXPECT_EQ(result.first_bad, 2) << pattern;
    EXPECT_FALSE(result.is_monotonic) << pattern;
  }
}

TEST(Bisection, EndsThatAgreeNameNothing) {
  const sweep::Result alike = series_like("..cc..").bisect();
  EXPECT_EQ(alike.gate, Gate::pass);
  EXPECT_THAT(alike.reason, HasSubstr("only without --bisect"));
  const sweep::Result crashing = series_like("cc..cc").bisect();
  EXPECT_EQ(crashing.gate, Gate::cannot_judge);
  EXPECT_THAT(crashing.reason, HasSubstr("still fails"));
}

TEST(Bisection, RowsThatChangeAtDifferentPlacesEachGetTheirBoundary) {
  const sweep::Result apart = series_like("......cc", "..222222").bisect();
  EXPECT_EQ(apart.first_bad, 2);
  ASSERT_EQ(apart.boundaries.size(), 2);
  EXPECT_EQ(apart.boundaries[1].after, 6);
  const sweep::Result together = series_like("...cc", "...22").bisect();
  ASSERT_EQ(together.boundaries.size(), 1);
  EXPECT_THAT(together.boundaries[0].rows, ElementsAre(kFirstRow, kSecondRow));
  EXPECT_EQ(series_like("..12345").bisect().first_bad, 2);
}

TEST(Bisection, ASlowdownThatCreepsInFailsWithNoVersionNamed) {
  std::mt19937 random(1);
  const sweep::Result result =
      SimulatedSeries(32, {named(kFirstRow)}, [&](std::size_t setup, const std::string&, int) {
        Sample sample = sample_of_kind('.', random);
        sample.real_ns *= 1 + 0.005 * static_cast<double>(setup);
        return sample;
      }).bisect();
  EXPECT_EQ(result.gate, Gate::fail);
  EXPECT_FALSE(result.first_bad);
  EXPECT_THAT(result.reason, HasSubstr("no boundary was confirmed"));
}

/// One of four set-ups is 90% slower in its first runs only. Those from `first_crash` on crash.
sweep::Result bisect_with_bad_minute(std::size_t slow_setup, int slow_runs,
                                     std::size_t first_crash) {
  std::mt19937 random(1);
  return SimulatedSeries(4, {named(kFirstRow)},
                         [&](std::size_t setup, const std::string&, int) {
                           if (setup >= first_crash) return crashed_sample();
                           return sample_of_kind(setup == slow_setup && slow_runs-- > 0 ? '9' : '.',
                                                 random);
                         })
      .bisect();
}

TEST(Bisection, ASlowdownThatDoesNotRecurIsNotBlamedAndHidesNoCrash) {
  for (int slow_runs = 0; slow_runs <= 18; ++slow_runs) {
    const sweep::Result hiding = bisect_with_bad_minute(1, slow_runs, 2);
    EXPECT_EQ(hiding.first_bad, 2) << slow_runs << ": " << hiding.reason;
    EXPECT_NE(hiding.setups[1].verdict, sweep::SetupVerdict::fail) << slow_runs;
    const sweep::Result alone = bisect_with_bad_minute(3, slow_runs, 4);
    EXPECT_NE(alone.gate, Gate::fail) << slow_runs << ": " << alone.reason;
    EXPECT_FALSE(alone.first_bad) << slow_runs;
  }
}

TEST(Bisection, ABadMinuteThatHitsManyRowsIsWithdrawnFromAll) {
  std::vector<Series> rows;
  for (const char letter : std::string("ABCDEF"))
    rows.push_back(named(fmt::format("Graph/{}/profiler:none", letter)));
  std::mt19937 random(1);
  const sweep::Result result =
      SimulatedSeries(3, rows, [&](std::size_t setup, const std::string&, int step) {
        return sample_of_kind(setup == 2 && step <= 16 ? '9' : '.', random);
      }).bisect();
  EXPECT_EQ(result.gate, Gate::cannot_judge) << result.reason;
}

TEST(Bisection, ASetUpThatFaultsTheGpuRunsOnce) {
  for (std::size_t place = 1; place < 32; ++place) {
    SimulatedSeries series = series_like(std::string(place, '.') + std::string(32 - place, 'f'));
    EXPECT_EQ(series.bisect().first_bad, place);
    const std::span faulting = std::span(series.processes).subspan(place);
    EXPECT_EQ(std::ranges::max(faulting), 1);
    EXPECT_LE(std::reduce(faulting.begin(), faulting.end()), 6);
  }
}

TEST(Bisection, AnEndThatHangsRunsOnceAndBringsNoFurtherFaults) {
  SimulatedSeries series = series_like("h" + std::string(9, 'f') + std::string(10, '.'));
  EXPECT_EQ(series.bisect().first_fixed, 10);
  EXPECT_EQ(series.processes[0], 1);
  EXPECT_LE(std::reduce(series.processes.begin() + 1, series.processes.begin() + 10), 4);
}

TEST(SweepTable, ManySetUpsGoInSeveralTablesThatEachFit) {
  const sweep::Result result = series_like(std::string(10, 'c') + std::string(10, '.')).bisect();
  const std::string table = sweep_table(result, false, 80);
  std::size_t cells = 0;
  for (const std::string& line : split(table.substr(table.find("Medians")), '\n')) {
    if (line.starts_with("PASS")) break;
    EXPECT_LE(line.size(), 80);
    if (line.find(" failed") == std::string::npos) continue;
    EXPECT_THAT(line, HasSubstr(kFirstRow));
    cells += std::ranges::count(split(line, ' '), "failed");
  }
  EXPECT_EQ(cells, 1 + std::ranges::count(result.setups, sweep::SetupVerdict::fail,
                                          &sweep::SetupResult::verdict));
}

TEST(Bisection, NamesTheRightOneOf32WithUnderHalfTheProcessesOfASweep) {
  std::mt19937 random(7);
  std::array<SearchTally, 3> tallies;
  search_crashes(1.0 / 3, false, 100, random, tallies[0]);
  search_crashes(1.0 / 3, true, 100, random, tallies[1]);
  const std::vector<Runs> real =
      read_archive(GRAPHBENCH_SOURCE "/results/h100/580.178.04/ab-self.tar.xz");
  for (const Series& row : real.front().series) {
    if (is_steady_on_host(row.metric)) search_slowdowns(real, row.name, 1.1, 2, random, tallies[2]);
  }
  for (const SearchTally& tally : tallies) {
    EXPECT_GE(tally.right_share(), 0.95);
    EXPECT_LT(tally.mean_processes(), 10 * kSimulatedVersions / 2);
  }
}

TEST(SweepVerdict, SetUpsShareTheChanceOfAFalseAlarm) {
  const auto gate_among = [](const std::string& comparisons) {
    const Context facts = {{kInterleavedKey, "one"}, {kComparisonsKey, comparisons}};
    return compare(our_run({steady(kFirstRow, 1e5, 10, 0.1)}, facts),
                   our_run({steady(kFirstRow, 1.12e5, 10, 0.1)}, facts), {})
        .gate;
  };
  EXPECT_EQ(gate_among("1"), Gate::fail);
  EXPECT_EQ(gate_among("31"), Gate::pass);

  std::mt19937 random(1);
  const std::vector<Runs> real = read_archive(kReleaseOneRepeats);
  Tally tally;
  for (int trial = 0; trial < 5; ++trial) tally.add(sweep_unchanged(real, random).gate);
  EXPECT_EQ(tally.failed, 0);
}

TEST(SweepVerdict, AVersionThatLacksAWholeStateIsUntestableUnlessItDoesHarmToo) {
  const std::string traced = "Graph/A/profiler:cupti-kernel";
  const Series plain = steady(kFirstRow, 1e5);
  const sweep::Result result =
      sweep::judge_sweep({{.run = our_run({plain, skipped(traced)})},
                          {.run = our_run({plain, steady(traced, 1e5)})},
                          {.run = our_run({plain, skipped(traced)})},
                          {.run = our_run({steady(kFirstRow, 2e5), skipped(traced)})}},
                         {});
  EXPECT_EQ(result.setups[0].verdict, sweep::SetupVerdict::untestable);
  EXPECT_EQ(result.setups[2].verdict, sweep::SetupVerdict::untestable);
  EXPECT_EQ(result.first_bad, 3);
}

}  // namespace
}  // namespace graphbench::test
