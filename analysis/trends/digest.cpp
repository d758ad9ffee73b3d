#include "analysis/trends/digest.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "analysis/formats/run_reader.h"
#include "model/program.h"
#include "support/errors.h"

namespace graphbench {

namespace {

/// The filter that the run was made with. If this release rejects it, it is ignored, so that the
/// run still opens.
NameFilter recorded_filter(const Run& run) {
  try {
    return NameFilter(run.fact(kFilterKey));
  } catch (const UsageError&) {
    return {};
  }
}

}  // namespace

const RowDigest* RunDigest::find(const std::string& row) const {
  const auto found = rows.find(row);
  return found != rows.end() ? &found->second : nullptr;
}

const RowDigest* RunDigest::find_timed(const std::string& row) const {
  const RowDigest* found = find(row);
  return found != nullptr && found->time.low > 0 ? found : nullptr;
}

bool RunDigest::left_out(const std::string& row, const RunDigest& other) const {
  if (rows.contains(row) || skipped_rows.contains(row)) return false;
  const Metric& metric = *other.rows.at(row).metric;
  if (run.cannot_have(metric)) return true;
  // Release 1 did not record its profiler list. A state in which it has no row is assumed not to
  // have been on that list.
  const bool may_lack_state =
      !run.context.contains(kStatesKey) || run.fact(kStatesKey) != other.run.fact(kStatesKey);
  const bool has_other_suite =
      run.fact(kSuiteKey) != other.run.fact(kSuiteKey) && run.fact(kSuiteKey) != "full";
  return !run.is_complete() || !filter.matches(row) || has_other_suite ||
         (run.is_ours() && may_lack_state && !states.empty() && !states.contains(metric.profiler));
}

std::map<std::string, Metric> metrics_by_name(const std::vector<const RunDigest*>& runs) {
  std::map<std::string, Metric> metrics;
  std::map<std::string_view, int> optional_lead;
  for (const RunDigest* run : runs) {
    for (const auto& [name, row] : run->rows) optional_lead[name] += row.is_optional ? 1 : -1;
  }
  for (const RunDigest* run : runs) {
    for (const auto& [name, row] : run->rows) {
      if (row.is_optional == (optional_lead[name] > 0)) metrics.insert_or_assign(name, *row.metric);
    }
  }
  return metrics;
}

RunDigest make_digest(std::string name, Run run, const NameFilter& filter, SharedMetrics* metrics) {
  RunDigest digest{.name = std::move(name),
                   .control = control_level(run),
                   .gpu_users = GpuUsers(run),
                   .filter = recorded_filter(run)};
  for (const Series& series : run.series) {
    if (series.samples.empty()) continue;
    digest.rounds = std::max(digest.rounds, series.samples.size());
    digest.states.insert(series.metric.profiler);
    if (!filter.matches(series.name)) continue;
    RowDigest row{summarize_row(series)};
    if (row.failures.count.trials == 0) {
      digest.skipped_rows.insert(series.name);
      continue;
    }
    if (!row.times.empty()) row.time = median_interval(row.times);
    row.start_controls = start_control_levels(run, series);
    Metric metric = series.metric;
    metric.threshold = threshold_by_share(series);
    if (metrics != nullptr) row.metric = (*metrics)[series.name];
    if (!row.metric || *row.metric != metric)
      row.metric = std::make_shared<Metric>(std::move(metric));
    if (metrics != nullptr) (*metrics)[series.name] = row.metric;
    digest.rows.emplace(series.name, std::move(row));
  }
  run.series = std::vector<Series>();
  digest.run = std::move(run);
  return digest;
}

Digests read_digests(const std::filesystem::path& folder, const NameFilter& filter) {
  constexpr unsigned kMostThreads = 8;
  const FolderListing listing = list_folder(folder);
  const std::vector<std::filesystem::path>& files = listing.files;
  std::vector<RunDigest> runs(files.size());
  std::vector<std::string> errors(files.size());
  const auto read_file = [&](std::size_t index, SharedMetrics* metrics, Fingerprints graphs) {
    try {
      Run run = read_run_file(files[index]);
      renumber_graphs(run, graphs);
      move_rows_of_injected_tracer(run, kExternalProfiler, kNoProfiler);
      runs[index] = make_digest(files[index].filename(), std::move(run), filter, metrics);
    } catch (const std::exception& error) {
      errors[index] = error.what();
    }
    return graphs;
  };
  // A program's graphs get the numbers that they have in the first file.
  const Fingerprints first_graphs = read_file(0, nullptr, {});
  std::vector<std::size_t> graph_counts(files.size());
  std::atomic<std::size_t> next = 1;
  const auto read_files = [&] {
    SharedMetrics metrics;
    for (std::size_t index = 0; (index = next++) < files.size();)
      graph_counts[index] = read_file(index, &metrics, first_graphs).size();
  };
  {
    std::vector<std::jthread> helpers(
        std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads) - 1);
    for (std::jthread& helper : helpers) helper = std::jthread(read_files);
    read_files();
  }
  // Graphs that the first file lacks must be paired among the later files too, which takes an
  // order.
  Fingerprints known = first_graphs;
  SharedMetrics metrics;
  for (std::size_t index = 1; index < files.size(); ++index) {
    if (graph_counts[index] > first_graphs.size()) known = read_file(index, &metrics, known);
  }

  Digests digests{.warning = listing.warning};
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (errors[index].empty()) {
      digests.runs.push_back(std::move(runs[index]));
    } else {
      digests.unreadable.push_back(errors[index]);
    }
  }
  const bool has_rows =
      std::ranges::any_of(digests.runs, [](const RunDigest& run) { return !run.rows.empty(); });
  if (!has_rows && !filter.pattern().empty() && digests.unreadable.empty()) {
    throw UsageError(fmt::format("no benchmark matches the filter '{}'", filter.pattern()));
  }
  return digests;
}

}  // namespace graphbench
