#include "tests/harness/simulated_series.h"

#include <numeric>
#include <utility>

namespace graphbench::test {
namespace {

void tally_search(SimulatedSeries series, std::size_t boundary, bool is_fix, SearchTally& tally) {
  const sweep::Result result = series.bisect();
  const std::optional<std::size_t> found = is_fix ? result.first_fixed : result.first_bad;
  ++tally.searches;
  if (found) ++(found == boundary ? tally.right : tally.wrong);
  tally.processes += std::reduce(series.processes.begin(), series.processes.end());
}

}  // namespace

sweep::Result SimulatedSeries::bisect() {
  std::vector<sweep::SetupResult> setups(processes.size());
  for (std::size_t setup = 0; setup < setups.size(); ++setup)
    setups[setup].flags = std::to_string(setup);
  int step = 0;
  return sweep::bisect(setups, {}, [&](const std::vector<sweep::Trial>& trials) {
    ++step;
    std::vector<Runs> runs;
    for (const sweep::Trial& trial : trials) {
      Runs& run = runs.emplace_back(our_run({}));
      const bool loads = !unloadable.contains(trial.setup);
      if (!loads) run.context[kUnloadableKey] = "error 803";
      for (const Series& row : rows_) {
        if (trial.left_out.contains(row.name) ||
            !(trial.rows.empty() || trial.rows.contains(row.name)))
          continue;
        Sample sample = loads ? draw_(trial.setup, row.name, step) : crashed_sample(803);
        sample.counters[kStepCounter] = step;
        run.series.push_back({row.name, {sample}, row.metric});
      }
      processes[trial.setup] += run.series.empty() ? 0 : 1;
    }
    return runs;
  });
}

Sample crashed_sample(int cuda_error) {
  const Failure failure =
      Failure{cuda_error == 0 ? Failure::Kind::crash : Failure::Kind::error, "SIGSEGV", cuda_error}
          .in_phase("Measure");
  return {.outcome = Outcome::failed, .message = failure.message(), .failure = failure};
}

void search_crashes(double chance, bool is_fix, int searches, std::mt19937& random,
                    SearchTally& tally) {
  for (int search = 0; search < searches; ++search) {
    const std::size_t boundary = 1 + random() % (kSimulatedVersions - 1);
    const auto draw = [&](std::size_t setup, const std::string& /*row*/, int /*step*/) {
      const bool crashes =
          (setup >= boundary) != is_fix && static_cast<double>(random() % 3000) < 3000 * chance;
      return crashes ? crashed_sample() : Sample{.real_ns = 1000};
    };
    tally_search({kSimulatedVersions, {named("Lifecycle/A/profiler:none")}, draw}, boundary, is_fix,
                 tally);
  }
}

void search_slowdowns(const std::vector<Runs>& runs, const std::string& row, double factor,
                      int searches, std::mt19937& random, SearchTally& tally) {
  for (int search = 0; search < searches; ++search) {
    const std::size_t boundary = 1 + random() % (kSimulatedVersions - 1);
    const bool is_of_ab = runs.front().context.contains(kInterleavedKey);
    std::size_t run = 0;
    std::size_t drawn = 0;
    int last_step = 0;
    const auto draw = [&](std::size_t setup, const std::string& /*row*/, int step) {
      const bool is_second = std::exchange(last_step, step) == step;
      // A step is a real pair of an `ab`, either way round, or two processes of one run.
      run = (is_second ? run + (is_of_ab ? 1 : 0) : random()) % runs.size();
      const std::vector<Sample>& samples = sweep::series_named(runs[run], row).samples;
      if (!is_second || !is_of_ab)
        drawn = (drawn + 1 + random() % (samples.size() - 1)) % samples.size();
      Sample sample = samples.at(drawn);
      if (sample.counters.contains(kPairCounter)) sample.counters[kPairCounter] = step;
      if (setup >= boundary) sample.real_ns *= factor;
      return sample;
    };
    tally_search({kSimulatedVersions, {{row, {}, sweep::series_named(runs[0], row).metric}}, draw},
                 boundary, false, tally);
  }
}

sweep::Result sweep_unchanged(const std::vector<Runs>& runs, std::mt19937& random) {
  constexpr std::size_t kRounds = 10;
  const std::size_t count = runs.size();
  std::vector<sweep::SetupResult> setups(count, {.run = runs.front()});
  for (sweep::SetupResult& setup : setups) {
    setup.run.context[kInterleavedKey] = "simulated";
    setup.run.context[kComparisonsKey] = std::to_string(count - 1);
    std::erase_if(setup.run.series,
                  [](const Series& row) { return row.samples.size() != kRounds; });
    for (Series& series : setup.run.series) series.samples.clear();
  }
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t process = 0; process < count * kRounds; ++process) {
    for (std::size_t left = process % count == 0 ? count : 0; left > 1; --left)
      std::swap(order[left - 1], order[random() % left]);
    for (Series& series : setups[order[process % count]].run.series) {
      series.samples.push_back(
          sweep::series_named(runs[process / kRounds], series.name).samples.at(process % kRounds));
    }
  }
  return sweep::judge_sweep(std::move(setups), {});
}

}  // namespace graphbench::test
