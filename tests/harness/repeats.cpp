#include "tests/harness/repeats.h"

#include <span>

#include "analysis/formats/run_reader.h"
#include "analysis/trends/history.h"
#include "tests/harness/program.h"

namespace graphbench::test {

std::vector<Runs> read_archive(const std::string& path) {
  const Scratch scratch;
  const Finished tar = run_program({"/usr/bin/env", "tar", "-xf", path, "-C", scratch.path("")});
  if (tar.status != 0) throw std::runtime_error(tar.err);
  std::vector<Runs> runs;
  for (const auto& file : list_folder(scratch.path("")).files) runs.push_back(read_run_file(file));
  return runs;
}

void Tally::add(Gate gate) {
  ++comparisons;
  failed += gate == Gate::fail ? 1 : 0;
  not_judged += gate == Gate::cannot_judge ? 1 : 0;
}

void Planted::apply(Runs& run) const {
  for (Series& series : run.series) {
    if (!applies || !applies(series.metric)) continue;
    series.metric.threshold = threshold.value_or(series.metric.threshold);
    for (Sample& sample : series.samples) sample.real_ns *= factor;
  }
}

bool is_device_paced(const Metric& metric) {
  return metric.gating == Gating::threshold && metric.pace == Pace::device;
}

bool is_host_bound(const Metric& metric) {
  return metric.gating == Gating::threshold && metric.pace == Pace::host;
}

bool is_steady_on_host(const Metric& metric) {
  return is_host_bound(metric) && metric.stage == Stage::steady;
}

void Outcomes::add(const Comparison& comparison, const Planted& planted) {
  whole.add(comparison.gate);
  for (const RowComparison& row : comparison.rows) {
    if (planted.applies && !planted.applies(row.metric)) continue;
    rows.add(row.judgement.gate);
    by_row[row.name].add(row.judgement.gate);
  }
}

Outcomes compare_repeats(const std::vector<Runs>& runs, const Planted& planted,
                         std::size_t baseline_runs) {
  std::vector<Runs> slowed = runs;
  for (Runs& run : slowed) planted.apply(run);
  Outcomes outcomes;
  for (std::size_t first = 0; first + baseline_runs <= runs.size(); ++first) {
    const auto members = std::span(runs).subspan(first, baseline_runs);
    const Runs base = pool_runs({members.begin(), members.end()});
    for (std::size_t next = 0; next < runs.size(); ++next) {
      if (next < first || next >= first + baseline_runs)
        outcomes.add(compare(base, slowed[next], {}), planted);
    }
  }
  return outcomes;
}

Tally try_detectable_slowdowns(const std::vector<Runs>& runs) {
  Tally tally;
  for (const Runs& base : runs) {
    for (const Runs& next : runs) {
      if (&base == &next) continue;
      const Sensitivity claimed = compare(base, next, {}).sensitivity();
      Runs slowed = next;
      for (Series& series : slowed.series) {
        for (Sample& sample : series.samples)
          sample.real_ns *= claimed.contains(series.name) ? claimed.at(series.name) : 1;
      }
      for (const RowComparison& row : compare(base, slowed, {}).rows) {
        if (claimed.contains(row.name)) tally.add(row.judgement.gate);
      }
    }
  }
  return tally;
}

Tally judge_repeats_as_histories(const std::vector<Runs>& runs, std::size_t length) {
  Tally tally;
  for (std::size_t first = 0; first + length <= runs.size(); ++first) {
    for (const bool is_backwards : {false, true}) {
      std::vector<RunDigest> history;
      for (std::size_t place = 0; place < length; ++place) {
        Runs run = runs[first + (is_backwards ? length - 1 - place : place)];
        run.context.erase(kDateKey);

        history.push_back(make_digest("", std::move(run)));
      }
      tally.add(judge_history(std::move(history), {}).gate);
    }
  }
  return tally;
}

}  // namespace graphbench::test
