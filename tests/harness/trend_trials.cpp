#include "tests/harness/trend_trials.h"

#include <fmt/format.h>

#include <numeric>

namespace graphbench::test {
namespace {

constexpr std::size_t kSamples = 10;

Runs deal_run(const Noise& noise, std::size_t copies, std::mt19937& random) {
  Runs run = our_run({});
  for (std::size_t copy = 0; copy < copies; ++copy) {
    std::vector<std::size_t> deck(noise.processes());
    std::iota(deck.begin(), deck.end(), 0);
    for (std::size_t i = 0; i < kSamples; ++i)
      std::swap(deck[i], deck[i + random() % (deck.size() - i)]);
    std::ranges::move(
        noise.series(std::span(deck).first(kSamples), fmt::format("{{}}/copy:{}", copy)),
        std::back_inserter(run.series));
  }
  return run;
}

double share_failing(const Noise& noise, const Noise& third, const TrendTrials& trials,
                     const std::function<Gate(std::vector<RunDigest>)>& judge) {
  std::mt19937 random(1);
  int alarms = 0;
  for (int trial = 0; trial < trials.count; ++trial) {
    std::size_t slowed = 0;
    do {
      slowed = random() % noise.metrics().size();
    } while (noise.metrics()[slowed] == kBimodalMetric);
    std::vector<RunDigest> runs;
    for (std::size_t index = 0; index < trials.runs; ++index) {
      Runs run = deal_run(index % 3 == 2 ? third : noise, trials.copies, random);
      for (Sample& sample : run.series[slowed].samples)
        sample.real_ns *= trials.slowdown ? trials.slowdown(index) : 1;
      runs.push_back(make_digest("", std::move(run)));
    }
    alarms += judge(std::move(runs)) == Gate::fail ? 1 : 0;
  }
  return static_cast<double>(alarms) / trials.count;
}

}  // namespace

double history_alarm_rate(const Noise& noise, const TrendTrials& trials) {
  return share_failing(noise, noise, trials, [](std::vector<RunDigest> runs) {
    return judge_history(std::move(runs), {}).gate;
  });
}

double fleet_alarm_rate(const Noise& noise, const Noise& other_machine, const TrendTrials& trials) {
  return share_failing(noise, other_machine, trials, [](const std::vector<RunDigest>& runs) {
    return judge_fleet(runs, {}).gate;
  });
}

void add_blocks(const Noise& noise, std::size_t samples, std::vector<RunDigest>& runs) {
  for (std::size_t first = 0; first + samples <= noise.processes(); first += samples)
    runs.push_back(make_digest("", noise.block(first, samples)));
}

}  // namespace graphbench::test
