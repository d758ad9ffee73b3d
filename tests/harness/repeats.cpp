#include "tests/harness/repeats.h"

#include <algorithm>
#include <span>

#include "analysis/formats/run_reader.h"
#include "analysis/trends/history.h"
#include "tests/harness/program.h"

namespace graphbench::test {

std::vector<Runs> read_archive(const std::string& path) {
  const Scratch scratch;
  unpack(path, scratch);
  std::vector<Runs> runs;
  for (const auto& file : list_folder(scratch.path("")).files) runs.push_back(read_run_file(file));
  return runs;
}

std::vector<Runs> sorted_by_host_speed(std::vector<Runs> runs) {
  const auto control = [](const Sample& sample) {
    for (const char* key : {kCallsControlCounter, kControlCounter}) {
      if (sample.counters.contains(key)) return sample.counters.at(key);
    }
    return 0.0;
  };
  for (std::size_t row = 0; row < runs.front().series.size(); ++row) {
    std::vector<Sample> all;
    for (const Runs& run : runs)
      std::ranges::copy(run.series.at(row).samples, std::back_inserter(all));
    std::ranges::stable_sort(all, {}, control);
    auto next = all.begin();
    for (Runs& run : runs) {
      for (Sample& sample : run.series[row].samples) sample = *next++;
    }
  }
  return runs;
}

void Tally::add(Gate gate) {
  ++comparisons;
  failed += gate == Gate::fail ? 1 : 0;
  not_judged += gate == Gate::cannot_judge ? 1 : 0;
}

std::set<std::string> Planted::apply(Runs& run) const {
  std::set<std::string> slowed;
  for (std::size_t place = part; place < run.series.size(); place += parts) {
    Series& series = run.series[place];
    if (!applies || !applies(series.metric)) continue;
    series.metric.threshold = threshold.value_or(series.metric.threshold);
    for (Sample& sample : series.samples) sample.real_ns *= factor;
    slowed.insert(series.name);
  }
  return slowed;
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

bool is_driver_call(const Metric& metric) {
  return metric.case_name.ends_with("/Capture") || metric.case_name.ends_with("/Instantiate") ||
         metric.case_name.ends_with("/LaunchCall");
}

void Outcomes::add(const Comparison& comparison, const std::set<std::string>& slowed) {
  whole.add(comparison.gate);
  for (const RowComparison& row : comparison.rows) {
    if (!slowed.empty() && !slowed.contains(row.name)) continue;
    rows.add(row.judgement.gate);
    by_row[row.name].add(row.judgement.gate);
  }
}

Outcomes compare_repeats(const std::vector<Runs>& runs, Planted planted,
                         std::size_t baseline_runs) {
  Outcomes outcomes;
  for (planted.part = 0; planted.part < planted.parts; ++planted.part) {
    std::vector<Runs> slowed = runs;
    std::set<std::string> names;
    for (Runs& run : slowed) names.merge(planted.apply(run));
    if (planted.applies && names.empty()) continue;
    for (std::size_t first = 0; first + baseline_runs <= runs.size(); ++first) {
      const auto members = std::span(runs).subspan(first, baseline_runs);
      const Runs base = pool_runs({members.begin(), members.end()});
      for (std::size_t next = 0; next < runs.size(); ++next) {
        if (next < first || next >= first + baseline_runs)
          outcomes.add(compare(base, slowed[next], {}), names);
      }
    }
  }
  return outcomes;
}

namespace {

void try_claims(const Runs& base, const Runs& next, Tally& tally) {
  const Sensitivity claimed = compare(base, next, {}).sensitivity();
  for (std::size_t part = 0; part < kPlantedParts; ++part) {
    Runs slowed = next;
    std::set<std::string> names;
    for (std::size_t place = part; place < slowed.series.size(); place += kPlantedParts) {
      Series& series = slowed.series[place];
      if (!claimed.contains(series.name)) continue;
      for (Sample& sample : series.samples) sample.real_ns *= claimed.at(series.name);
      names.insert(series.name);
    }
    for (const RowComparison& row : compare(base, slowed, {}).rows) {
      if (names.contains(row.name)) tally.add(row.judgement.gate);
    }
  }
}

}  // namespace

Tally try_detectable_slowdowns(const std::vector<Runs>& runs) {
  Tally tally;
  for (const Runs& base : runs) {
    for (const Runs& next : runs) {
      if (&base != &next) try_claims(base, next, tally);
    }
  }
  return tally;
}

namespace {

void add_history(std::vector<Runs> runs, const Planted& planted, Outcomes& outcomes) {
  const std::set<std::string> slowed = planted.apply(runs.back());
  std::vector<RunDigest> digests;
  for (Runs& run : runs) {
    run.context.erase(kDateKey);
    digests.push_back(make_digest("", std::move(run)));
  }
  const History history = judge_history(std::move(digests), {});
  outcomes.whole.add(history.gate);
  for (const std::string& name : slowed) {
    const auto worst = std::ranges::find(history.changes, name, &Change::name);
    outcomes.rows.add(worst != history.changes.end() ? worst->judgement.gate : Gate::pass);
  }
}

}  // namespace

Outcomes judge_repeats_as_histories(const std::vector<Runs>& runs, std::size_t length,
                                    Planted planted) {
  Outcomes outcomes;
  for (planted.part = 0; planted.part < planted.parts; ++planted.part) {
    for (std::size_t first = 0; first + length <= runs.size(); ++first) {
      const auto stretch = std::span(runs).subspan(first, length);
      add_history({stretch.begin(), stretch.end()}, planted, outcomes);
      add_history({stretch.rbegin(), stretch.rend()}, planted, outcomes);
    }
  }
  return outcomes;
}

}  // namespace graphbench::test
