#include "analysis/ci/baselines.h"

#include <algorithm>
#include <set>

#include "analysis/compare/judging.h"
#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "model/privacy.h"
#include "support/errors.h"
#include "support/output_file.h"
#include "support/strings.h"

namespace graphbench::ci {
namespace {

namespace fs = std::filesystem;

/// Before version 0.3.0 a baseline was VALUE.json, and only its content says what it is of.
Workload workload_in_content(Run stored, const Run& run) {
  // Such a file may lack these facts, and is then taken to match the run in them.
  for (const char* key : {kStatesKey, kGraphChoiceKey}) stored.context.emplace(key, run.fact(key));
  const Workload found = Workload::of(stored);
  return found == Workload::derive(run) ? Workload::of(run) : found;
}

/// The most samples that a row whose time is judged has. Nothing if the run has no such row.
std::optional<std::size_t> timed_rounds(const Run& run) {
  std::optional<std::size_t> rounds;
  // A program's Total is there whatever the filter.
  const NameFilter filter(run.fact(kFilterKey));
  for (const Series& series : run.series) {
    const std::size_t trials = series.samples.size() - series.count(Outcome::skipped);
    if (trials > 0 && filter.matches(series.name) && series.metric.gating == Gating::threshold &&
        !series.metric.is_judged_by_survival())
      rounds = std::max(rounds.value_or(0), trials);
  }
  return rounds;
}

/// Says why the run cannot be a baseline. The text is empty if it can.
std::string why_unfit(const Run& run, bool allows_failures) {
  if (run.fact(kCompleteKey) != "true") return "is incomplete, and nothing could pass against it";
  if (!run.has_outcomes()) return "has no samples";
  if (run.is_filtered_empty()) return "has no row that its filter matches";
  if (run.count(Outcome::failed) > 0 && !allows_failures)
    return "has failures, which would then pass; --force accepts it anyway";
  if (const auto rounds = timed_rounds(run); rounds && *rounds < kFewestSamples)
    return fmt::format("has {}, and times are compared from {} on; run a check with more",
                       counted(*rounds, "round"), kFewestSamples);
  return "";
}

}  // namespace

fs::path Baselines::path_of(const Run& run, std::size_t number) const {
  return folder_ / fmt::format("{}@{}{}.json", as_file_name(run.fact(key_)),
                               Workload::of(run).text(),
                               number > 1 ? fmt::format(".{}", number) : "");
}

// The folder is listed, because a user may have deleted any of the numbered files.
Baselines::Files Baselines::files_of(const Run& run) const {
  Files files;
  if (run.fact(key_).empty() || !fs::exists(folder_)) return files;
  const Pattern of_gpu("^" + as_file_name(run.fact(key_)) + R"((@([^.]+))?(\.[0-9]+)?\.json$)");
  const fs::directory_iterator entries(folder_);
  for (const fs::path& file : std::set<fs::path>(begin(entries), end(entries))) {
    const std::string name = file.filename();
    const Pattern::Match match = of_gpu.find(name);
    if (match.empty()) continue;
    const Workload workload = match[2].empty() ? workload_in_content(read_run_file(file), run)
                                               : Workload::parse(match[2]);
    files[workload.text()].push_back(file);
  }
  return files;
}

std::optional<Baseline> Baselines::find(const Run& run) const {
  const Workload wanted = Workload::of(run);
  Files files = files_of(run);
  const bool is_exact = files.contains(wanted.text());
  std::erase_if(files, [&](const auto& entry) {
    const Workload stored = Workload::parse(entry.first);
    return is_exact ? stored != wanted : stored.name != wanted.name;
  });
  if (files.size() != 1) return std::nullopt;
  const std::vector<fs::path>& runs = files.begin()->second;
  Run baseline = runs.size() == 1 ? read_run_file(runs.front()) : pool_files(runs);
  return Baseline{std::move(baseline), !is_exact};
}

std::string Baselines::absence_text(const Run& run) const {
  std::vector<std::string> others;
  for (const auto& entry : files_of(run)) others.push_back(entry.first);
  return fmt::format("There is no baseline for this GPU and the workload {}{}.",
                     Workload::of(run).text(),
                     others.empty() ? "" : ", only for " + first_few(others));
}

std::string Baselines::accept(const fs::path& file, const Acceptance& how) const {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("{} {}", file.string(), why));
  };
  if (!fs::exists(file))
    refuse("does not exist; run graphbench-ci check first, or fetch its files");
  Run run = read_run_file(file);
  if (run.fact(key_).empty()) refuse("names no GPU");
  if (const std::string why = why_unfit(run, how.allows_failures); !why.empty()) refuse(why);
  run.context[kWorkloadKey] = Workload::of(run).text();
  const std::string text = JsonWriter({}).write(published(run));

  fs::create_directories(folder_);
  const FileLock lock(path_of(run, 1).replace_extension());
  const std::vector<fs::path> earlier = files_of(run)[run.fact(kWorkloadKey)];
  std::size_t number = 1;
  if (how.adds) {
    for (const fs::path& other : earlier) {
      if (is_same_run(read_run_file(other), run))
        refuse("is in the baseline already, as " + other.string());
    }
    while (fs::exists(path_of(run, number))) ++number;
  }
  const fs::path target = path_of(run, number);
  OutputFile(target).finish(text);
  if (how.adds)
    return fmt::format("added {}; the baseline has {}", target.string(),
                       counted(earlier.size() + 1, "run"));
  for (const fs::path& other : earlier) {
    if (other != target) fs::remove(other);
  }
  return "the baseline is now " + target.string();
}

}  // namespace graphbench::ci
