#include "tests/harness/noise.h"

#include <fmt/format.h>

#include <numeric>

#include "analysis/compare/looks.h"
#include "analysis/formats/text_file.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::test {
namespace {

std::vector<std::size_t> count_from(std::size_t first, std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// The processes of the two sides. They are distinct while the file has enough of them.
std::array<std::vector<std::size_t>, 2> deal(const Noise& noise, std::size_t samples,
                                             std::mt19937& random) {
  const bool with_replacement = 2 * samples > noise.processes();
  std::vector<std::size_t> deck = count_from(0, noise.processes());
  std::array<std::vector<std::size_t>, 2> hands;
  for (std::size_t i = 0; i < 2 * samples; ++i) {
    std::swap(deck[random() % deck.size()], deck.back());
    hands.at(i % 2).push_back(deck.back());
    if (!with_replacement) deck.pop_back();
  }
  return hands;
}

/// A suite larger than the file repeats its metrics, each time on newly dealt processes.
std::array<Runs, 2> deal_runs(const Noise& noise, SuiteSize suite, std::size_t samples,
                              std::mt19937& random) {
  std::array<Runs, 2> runs = {our_run({}, {{kInterleavedKey, "1"}}),
                              our_run({}, {{kInterleavedKey, "1"}})};
  for (const auto& [rows, state] :
       {std::pair{suite.unprofiled, "none"}, {suite.unprofiled + suite.profiled, "on"}}) {
    while (runs[0].series.size() < rows) {
      const auto hands = deal(noise, samples, random);
      const std::string name =
          fmt::format("{{}}/copy:{}/profiler:{}", runs[0].series.size(), state);
      for (std::size_t side = 0; side < 2; ++side) {
        std::vector<Series>& all = runs.at(side).series;
        std::ranges::move(noise.series(hands.at(side), name), std::back_inserter(all));
        all.resize(std::min(all.size(), rows));
      }
    }
  }
  return runs;
}

/// `dealt` holds the samples of every look; a row sees them only while it is unsettled.
Comparison compare_in_looks(const std::array<Runs, 2>& dealt, std::size_t first_look) {
  std::array<Runs, 2> seen = dealt;
  std::set<std::string> unsettled;
  Comparison comparison;
  for (int look = 0; look < kMostLooks && (look == 0 || !unsettled.empty()); ++look) {
    for (std::size_t side = 0; side < 2; ++side) {
      seen.at(side).context[kFirstLookKey] = std::to_string(first_look);
      for (std::size_t row = 0; row < dealt[0].series.size(); ++row) {
        const Series& whole = dealt.at(side).series[row];
        if (look > 0 && !unsettled.contains(whole.name)) continue;
        const auto taken = std::span(whole.samples).first(rounds_by_look(first_look, look));
        seen.at(side).series[row].samples.assign(taken.begin(), taken.end());
      }
    }
    comparison = compare(seen[0], seen[1], {});
    unsettled = still_unsettled(comparison, look == 0 ? nullptr : &unsettled);
  }
  return comparison;
}

}  // namespace

Noise::Noise(const std::string& file) {
  const auto lines =
      split(trimmed(read_text_file(GRAPHBENCH_SOURCE "/tests/data/noise/" + file)), '\n');
  metrics_ = split(trimmed(lines.front()), ',');
  const bool has_control = metrics_.front() == "timer";
  if (has_control) metrics_.erase(metrics_.begin());
  for (const std::string& line : std::span(lines).subspan(1)) {
    std::vector<double>& values = by_process_.emplace_back();
    for (const std::string& cell : split(line, ',')) values.push_back(std::stod(cell));
    if (!has_control) continue;
    controls_.push_back(values.front());
    values.erase(values.begin());
  }
}

std::vector<Series> Noise::series(std::span<const std::size_t> processes,
                                  const std::string& name) const {
  std::vector<Series> all;
  for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
    Series& series = all.emplace_back(named(fmt::format(fmt::runtime(name), metrics_[metric])));
    for (const std::size_t process : processes) {
      Sample& sample = series.samples.emplace_back();
      sample.real_ns = 1000 * by_process_[process][metric];
      if (!controls_.empty()) sample.counters[kControlCounter] = controls_[process];
    }
  }
  return all;
}

Runs Noise::block(std::size_t first, std::size_t count, const Context& context) const {
  return our_run(series(count_from(first, count), controls_.empty() ? "Init/{}" : "{}"), context);
}

double alarm_rate(const Noise& noise, const Trials& trials) {
  std::mt19937 random(1);
  int alarms = 0;
  for (int trial = 0; trial < trials.count; ++trial) {
    const std::size_t samples =
        rounds_by_look(trials.samples, trials.extra_rounds ? kMostLooks - 1 : 0);
    std::array<Runs, 2> runs = deal_runs(noise, trials.suite, samples, random);
    Series* slowed = nullptr;
    while (slowed == nullptr || slowed->name.starts_with(kBimodalMetric)) {
      slowed = &runs[1].series[random() % trials.suite.unprofiled];
    }
    for (Sample& sample : slowed->samples) sample.real_ns *= trials.slowdown;

    const Comparison result = trials.extra_rounds ? compare_in_looks(runs, trials.samples)
                                                  : compare(runs[0], runs[1], {});
    const Gate gate =
        trials.slowdown == 1 ? result.gate : row_named(result, slowed->name).judgement.gate;
    alarms += gate == Gate::fail ? 1 : 0;
  }
  return static_cast<double>(alarms) / trials.count;
}

void Tally::add(const Runs& one, const Runs& other) {
  for (const Gate gate : {compare(one, other, {}).gate, compare(other, one, {}).gate}) {
    ++comparisons;
    failed += gate == Gate::fail ? 1 : 0;
    not_judged += gate == Gate::cannot_judge ? 1 : 0;
  }
}

Tally compare_adjacent_blocks(const Noise& noise, std::size_t samples) {
  Tally tally;
  for (std::size_t first = 0; first + 2 * samples <= noise.processes(); ++first) {
    tally.add(noise.block(first, samples), noise.block(first + samples, samples));
  }
  return tally;
}

Tally compare_files(const Noise& first, const Noise& second, bool same_gpu) {
  constexpr std::size_t kBlock = 10;
  const Context first_gpu = {{"gpu_uuid", "one"}};
  const Context second_gpu = {{"gpu_uuid", same_gpu ? "one" : "two"}};
  Tally tally;
  tally.add(first.block(0, first.processes(), first_gpu),
            second.block(0, second.processes(), second_gpu));
  for (std::size_t i = 0; i + kBlock <= first.processes(); ++i) {
    for (std::size_t j = 0; j + kBlock <= second.processes(); ++j) {
      tally.add(first.block(i, kBlock, first_gpu), second.block(j, kBlock, second_gpu));
    }
  }
  return tally;
}

}  // namespace graphbench::test
