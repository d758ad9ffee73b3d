#include "tests/harness/noise.h"

#include <span>

#include "analysis/formats/text_file.h"
#include "support/strings.h"

namespace graphbench::test {
namespace {

void add_both_ways(const Runs& one, const Runs& other, Tally& tally) {
  tally.add(compare(one, other, {}).gate);
  tally.add(compare(other, one, {}).gate);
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

Runs Noise::block(std::size_t first, std::size_t count, const Context& context) const {
  Runs run = our_run({}, context);
  for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
    Series& series =
        run.series.emplace_back(named((controls_.empty() ? "Init/" : "") + metrics_[metric]));
    for (std::size_t process = first; process < first + count; ++process) {
      Sample& sample = series.samples.emplace_back();
      sample.real_ns = 1000 * by_process_[process][metric];
      if (!controls_.empty()) sample.counters[kControlCounter] = controls_[process];
    }
  }
  return run;
}

Tally compare_adjacent_blocks(const Noise& noise, std::size_t samples) {
  Tally tally;
  for (std::size_t first = 0; first + 2 * samples <= noise.processes(); ++first) {
    add_both_ways(noise.block(first, samples), noise.block(first + samples, samples), tally);
  }
  return tally;
}

Tally compare_files(const Noise& first, const Noise& second, bool same_gpu) {
  constexpr std::size_t kBlock = 10;
  const Context first_gpu = {{"gpu_uuid", "one"}};
  const Context second_gpu = {{"gpu_uuid", same_gpu ? "one" : "two"}};
  Tally tally;
  add_both_ways(first.block(0, first.processes(), first_gpu),
                second.block(0, second.processes(), second_gpu), tally);
  for (std::size_t i = 0; i + kBlock <= first.processes(); ++i) {
    for (std::size_t j = 0; j + kBlock <= second.processes(); ++j) {
      add_both_ways(first.block(i, kBlock, first_gpu), second.block(j, kBlock, second_gpu), tally);
    }
  }
  return tally;
}

void add_blocks(const Noise& noise, std::size_t samples, std::vector<RunDigest>& runs) {
  for (std::size_t first = 0; first + samples <= noise.processes(); first += samples)
    runs.push_back(make_digest("", noise.block(first, samples)));
}

}  // namespace graphbench::test
