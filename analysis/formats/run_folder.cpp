#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/formats/run_reader.h"
#include "model/result.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench {
namespace {

namespace fs = std::filesystem;

/// A failure in any repetition is that process's result.
Sample as_one_sample(const Series& series) {
  const auto failed = std::ranges::find(series.samples, Outcome::failed, &Sample::outcome);
  if (failed != series.samples.end()) return *failed;
  const std::optional<double> time = series.median_time();
  return time ? Sample{.real_ns = *time} : series.samples.front();
}

}  // namespace

Run pool_runs(std::vector<Run> runs) {
  Run pooled;
  SeriesIndex index;
  std::map<std::string, std::set<std::string>> values;
  std::set<std::string> caveats;
  for (std::size_t number = 0; number < runs.size(); ++number) {
    Run run = std::move(runs[number]);
    for (const auto& [key, value] : run.context) values[key].insert(value);
    // A file that was not interleaved must show in the pooled value too.
    values[kInterleavedKey].insert(run.fact(kInterleavedKey));
    if (run.is_ours()) caveats.insert(run.caveats.begin(), run.caveats.end());
    for (Series& series : run.series) {
      if (!run.is_ours()) series.samples = {as_one_sample(series)};
      for (Sample& sample : series.samples) sample.run = number;
      Series& all = index.find_or_add(pooled, series.name);
      all.metric = std::move(series.metric);
      std::ranges::move(series.samples, std::back_inserter(all.samples));
    }
  }
  if (values[kInterleavedKey].contains("")) values.erase(kInterleavedKey);
  for (const auto& [key, all] : values) {
    pooled.context[key] = fmt::to_string(fmt::join(all, " | "));
  }
  if (values[kGpuUuidKey].size() > 1) caveats.insert("its files come from more than one GPU");
  if (values[kDriverLibraryKey].size() > 1)
    caveats.insert("its files come from more than one driver");
  pooled.caveats.assign(caveats.begin(), caveats.end());
  return pooled;
}

Run pool_files(const std::vector<fs::path>& files) {
  std::vector<Run> runs;
  runs.reserve(files.size());
  for (const fs::path& file : files) runs.push_back(read_run_file(file));
  return pool_runs(std::move(runs));
}

FolderListing list_folder(const fs::path& folder) {
  std::set<fs::path> files;
  std::set<std::string> others;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    const bool is_json = name.ends_with(".json") || name.ends_with(".JSON");
    if (name.starts_with('.')) continue;
    if (is_json && !entry.is_directory()) {
      files.insert(entry.path());
    } else {
      others.insert(entry.is_directory() ? name + "/" : name);
    }
  }
  if (files.empty()) {
    throw UsageError(fmt::format("{}: {}", folder.string(),
                                 error ? error.message() : "the folder has no .json file"));
  }
  FolderListing listing{{files.begin(), files.end()}};
  if (!others.empty())
    listing.warning = "only .json files are read, so these were passed over: " +
                      first_few({others.begin(), others.end()});
  return listing;
}

Run read_runs(const fs::path& path) {
  std::error_code reported_by_the_reader;
  if (fs::is_directory(path, reported_by_the_reader)) {
    const FolderListing listing = list_folder(path);
    Run pooled = pool_files(listing.files);
    if (listing.warning) pooled.caveats.push_back(*listing.warning);
    return pooled;
  }
  return as_side(read_run_file(path));
}

Run as_side(Run run) {
  const auto is_repeated = [](const Series& series) { return series.samples.size() > 1; };
  if (!run.is_ours() && std::ranges::any_of(run.series, is_repeated)) {
    run.caveats.emplace_back(
        "its repetitions come from one process, which understates noise and causes false alarms; "
        "give a folder with a file from each of several runs instead");
  }
  return run;
}

}  // namespace graphbench
