#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/formats/run_reader.h"
#include "model/privacy.h"
#include "model/program.h"
#include "model/result.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench {
namespace {

namespace fs = std::filesystem;

/// Reduces the repetitions of one process to one sample. If any of them failed, that failure is the
/// sample.
Sample as_one_sample(const Series& series) {
  const auto failed = std::ranges::find(series.samples, Outcome::failed, &Sample::outcome);
  if (failed != series.samples.end()) return *failed;
  const std::optional<double> time = series.median_time();
  return time ? Sample{.real_ns = *time} : series.samples.front();
}

/// Drops names that lead to the same file, such as a link latest.json. The file's own name is the
/// one that stays.
std::vector<fs::path> without_second_names(const std::set<fs::path>& names) {
  std::vector<fs::path> files(names.begin(), names.end());
  std::stable_partition(files.begin(), files.end(),
                        [](const fs::path& file) { return !fs::is_symlink(file); });
  std::set<std::pair<dev_t, ino_t>> seen;
  std::vector<fs::path> distinct;
  for (const fs::path& file : files) {
    struct stat status {};
    // A file that cannot be examined is kept, so that the reader reports why.
    if (stat(file.c_str(), &status) != 0 || seen.emplace(status.st_dev, status.st_ino).second)
      distinct.push_back(file);
  }
  std::ranges::sort(distinct);
  return distinct;
}

/// Removes from `side` the runs that `other` has too. If that would leave none, it changes nothing
/// and returns false.
bool leave_out_shared(SideRuns& side, const SideRuns& other) {
  std::vector<std::size_t> shared;
  for (std::size_t index = 0; index < side.runs.size(); ++index) {
    const auto is_same = [&](const Run& run) { return is_same_run(run, side.runs[index]); };
    if (std::ranges::any_of(other.runs, is_same)) shared.push_back(index);
  }
  if (shared.size() == side.runs.size()) return false;
  std::vector<std::string> names;
  for (const std::size_t index : shared) {
    const auto place = static_cast<std::ptrdiff_t>(index - names.size());
    names.push_back(side.files[place].filename());
    side.files.erase(side.files.begin() + place);
    side.runs.erase(side.runs.begin() + place);
  }
  if (!names.empty())
    side.caveats.push_back("left out, because the other side has the same run: " +
                           first_few(names));
  return true;
}

/// These say how a run was measured. A file that lacks one was measured in another way, so its
/// absence is kept as an empty value.
std::set<std::string> mode_keys() {
  std::set<std::string> keys(kProgramOptionKeys.begin(), kProgramOptionKeys.end());
  keys.insert(kInterleavedKey);
  return keys;
}

/// `values` has, for each key, all that the pooled runs say.
Context joined_facts(std::map<std::string, std::set<std::string>> values) {
  Context context;
  // One file that was not interleaved makes the pool not interleaved.
  if (values[kInterleavedKey].contains("")) values.erase(kInterleavedKey);
  for (const std::string& key : mode_keys()) {
    if (values.contains(key) && values[key] == std::set<std::string>{""}) values.erase(key);
  }
  for (const auto& [key, all] : values) {
    // Joined commands could not be told apart again, so each is first cut to its identity.
    std::set<std::string> parts;
    for (const std::string& each : all)
      parts.insert(all.size() > 1 ? published_fact(key, each) : each);
    context[key] = fmt::to_string(fmt::join(parts, " | "));
  }
  return context;
}

}  // namespace

bool is_same_run(const Run& one, const Run& other) {
  const auto is_same_time = [](double first, double second) {
    return std::abs(first - second) <= 1e-12 * first;
  };
  const auto is_same_row = [&](const Series& first, const Series& second) {
    return first.name == second.name &&
           std::ranges::equal(first.samples, second.samples, is_same_time, &Sample::real_ns,
                              &Sample::real_ns);
  };
  return one.fact(kDateKey) == other.fact(kDateKey) && one.fact(kSeedKey) == other.fact(kSeedKey) &&
         std::ranges::equal(one.series, other.series, is_same_row);
}

Run pool_runs(std::vector<Run> runs) {
  Run pooled;
  SeriesIndex index;
  std::map<std::string, std::set<std::string>> values;
  std::set<std::string> caveats;
  Fingerprints graphs;
  for (std::size_t number = 0; number < runs.size(); ++number) {
    Run run = std::move(runs[number]);
    renumber_graphs(run, graphs);
    // Audits cannot be pooled, so the last one stands for all.
    if (run.context.contains(kAuditKey)) values[kAuditKey].clear();
    for (const auto& [key, value] : run.context) values[key].insert(value);
    for (const std::string& key : mode_keys()) values[key].insert(run.fact(key));
    if (!run.failed_attempt.empty()) pooled.failed_attempt = run.failed_attempt;
    if (run.is_ours()) caveats.insert(run.caveats.begin(), run.caveats.end());
    for (Series& series : run.series) {
      if (!run.is_ours()) series.samples = {as_one_sample(series)};
      for (Sample& sample : series.samples) sample.run = number;
      Series& all = index.find_or_add(pooled, series.name);
      all.metric = std::move(series.metric);
      if (all.graph.fingerprint.empty()) all.graph = std::move(series.graph);
      std::ranges::move(series.samples, std::back_inserter(all.samples));
    }
  }
  pooled.context = joined_facts(values);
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

bool has_name_of_run(const fs::path& file) {
  return file.extension() == ".json" || file.extension() == ".JSON";
}

FolderListing list_folder(const fs::path& folder, bool may_be_empty) {
  std::set<fs::path> files;
  std::set<std::string> others;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.')) continue;
    if (has_name_of_run(name) && !entry.is_directory()) {
      files.insert(entry.path());
    } else {
      others.insert(entry.is_directory() ? name + "/" : name);
    }
  }
  if (error || (files.empty() && !may_be_empty)) {
    throw UsageError(fmt::format("{}: {}", folder.string(),
                                 error ? error.message() : "the folder has no .json file"));
  }
  FolderListing listing{without_second_names(files)};
  if (!others.empty())
    listing.warning = "only .json files are read, so these were passed over: " +
                      first_few({others.begin(), others.end()});
  return listing;
}

SideRuns read_side(const fs::path& path) {
  std::error_code reported_by_the_reader;
  SideRuns side{.files = {path}, .is_folder = fs::is_directory(path, reported_by_the_reader)};
  if (side.is_folder) {
    FolderListing listing = list_folder(path);
    side.files = std::move(listing.files);
    if (listing.warning) side.caveats.push_back(*listing.warning);
  }
  for (const fs::path& file : side.files) side.runs.push_back(read_run_file(file));
  return side;
}

void separate_sides(SideRuns& base, SideRuns& next) {
  if (!leave_out_shared(base, next) && !leave_out_shared(next, base))
    next.caveats.emplace_back("it has the same times as the base, so it is compared with itself");
}

Run pool_side(SideRuns side) {
  Run run = side.is_folder ? pool_runs(std::move(side.runs)) : std::move(side.runs.front());
  const auto is_repeated = [](const Series& series) { return series.samples.size() > 1; };
  if (!side.is_folder && !run.is_ours() && std::ranges::any_of(run.series, is_repeated)) {
    run.caveats.emplace_back(
        "its repetitions come from one process, which understates noise and causes false alarms; "
        "give a folder with a file from each of several runs instead");
  }
  std::ranges::move(side.caveats, std::back_inserter(run.caveats));
  return run;
}

Run read_runs(const fs::path& path) {
  return pool_side(read_side(path));
}

}  // namespace graphbench
