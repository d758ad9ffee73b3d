#include "analysis/trends/digest.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "analysis/formats/run_reader.h"
#include "support/descriptive.h"
#include "support/errors.h"

namespace graphbench {

const RowDigest* RunDigest::find(const std::string& row) const {
  const auto found = rows.find(row);
  return found != rows.end() ? &found->second : nullptr;
}

const RowDigest* RunDigest::find_timed(const std::string& row) const {
  const RowDigest* found = find(row);
  return found != nullptr && found->measured > 0 && found->time.low > 0 ? found : nullptr;
}

std::map<std::string, Metric> metrics_by_name(const std::vector<const RunDigest*>& runs) {
  std::map<std::string, Metric> metrics;
  for (const RunDigest* run : runs) {
    for (const auto& [name, row] : run->rows) metrics[name] = *row.metric;
  }
  return metrics;
}

RunDigest make_digest(std::string name, Run run, const NameFilter& filter) {
  RunDigest digest{std::move(name)};
  std::shared_ptr<const Metric> shared;
  for (const Series& series : std::exchange(run.series, {})) {
    RowDigest row{.measured = series.count(Outcome::measured),
                  .failed = series.count(Outcome::failed),
                  .message = series.first_message(Outcome::failed)};
    if (row.measured + row.failed == 0 || !filter.matches(series.name)) continue;
    if (row.measured > 0) {
      const std::vector<double> times = series.real_times();
      const std::vector<double> controls = series.counter(kControlCounter);
      row.time = median_interval(times);
      row.slowest = std::ranges::max(times);
      row.control = controls.empty() ? 0 : median(controls);
    }
    const Metric& full = series.metric;
    const Metric metric{full.unit, full.threshold, full.gating, full.pace, full.stage};
    if (!shared || *shared != metric) shared = std::make_shared<Metric>(metric);
    row.metric = shared;
    digest.rows.emplace(series.name, std::move(row));
  }
  digest.run = std::move(run);
  return digest;
}

Digests read_digests(const std::filesystem::path& folder, const NameFilter& filter) {
  constexpr unsigned kMostThreads = 8;
  const std::vector<std::filesystem::path> files = json_files(folder);
  std::vector<RunDigest> runs(files.size());
  std::vector<std::string> errors(files.size());
  std::atomic<std::size_t> next = 0;
  const auto read_files = [&] {
    for (std::size_t index = 0; (index = next++) < files.size();) {
      try {
        runs[index] = make_digest(files[index].filename(), read_run_file(files[index]), filter);
      } catch (const std::exception& error) {
        errors[index] = error.what();
      }
    }
  };
  {
    std::vector<std::jthread> helpers(
        std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads) - 1);
    for (std::jthread& helper : helpers) helper = std::jthread(read_files);
    read_files();
  }

  Digests digests;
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
