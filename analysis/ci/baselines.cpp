#include "analysis/ci/baselines.h"

#include <algorithm>

#include "analysis/compare/judging.h"
#include "analysis/formats/json_text.h"
#include "analysis/formats/run_reader.h"
#include "analysis/formats/text_file.h"
#include "support/errors.h"
#include "support/output_file.h"
#include "support/strings.h"

namespace graphbench::ci {

namespace fs = std::filesystem;

fs::path Baselines::path_of(const Run& run, std::size_t number) const {
  std::string name = run.fact(key_);
  std::ranges::replace_if(
      name, [](unsigned char each) { return std::isalnum(each) == 0 && each != '-'; }, '_');
  return folder_ / (number > 1 ? fmt::format("{}.{}.json", name, number) : name + ".json");
}

// A user may have deleted any of them.
std::vector<fs::path> Baselines::files_of(const Run& run) const {
  std::vector<fs::path> files;
  if (run.fact(key_).empty() || !fs::exists(folder_)) return files;
  const Pattern own("^" + path_of(run, 1).stem().string() + R"((\.[0-9]+)?\.json$)");
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (own.is_in(entry.path().filename().string())) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::optional<Run> Baselines::find(const Run& run) const {
  const std::vector<fs::path> files = files_of(run);
  if (files.empty()) return std::nullopt;
  return files.size() == 1 ? read_run_file(files.front()) : pool_files(files);
}

std::string Baselines::accept(const fs::path& file, const Acceptance& how) const {
  const auto refuse = [&](std::string_view why) {
    throw UsageError(fmt::format("{} {}", file.string(), why));
  };
  if (!fs::exists(file))
    refuse("does not exist; run graphbench-ci check first, or fetch its files");
  // Read once, since a check may replace the file meanwhile.
  std::string text;
  Run run;
  try {
    text = read_text_file(file);
    run = parse_run(text);
  } catch (const ContentError& error) {
    refuse(fmt::format("cannot be read: {}", error.what()));
  }
  if (run.fact(key_).empty()) refuse("names no GPU");
  if (run.fact(kCompleteKey) != "true") refuse("is incomplete, and nothing could pass against it");
  if (run.count(Outcome::failed) > 0 && !how.allows_failures)
    refuse("has failures, which would then pass; --force accepts it anyway");
  if (run.count(Outcome::failed) + run.count(Outcome::measured) == 0) refuse("has no samples");

  fs::create_directories(folder_);
  const FileLock lock(path_of(run, 1).replace_extension());
  const std::vector<fs::path> earlier = files_of(run);
  std::size_t number = 1;
  if (how.adds) {
    for (const fs::path& other : earlier) {
      if (read_run_file(other).series == run.series)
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
  const bool is_enough = std::ranges::any_of(
      run.series, [](const Series& each) { return each.samples.size() >= kFewestSamples; });
  return fmt::format("the baseline is now {}{}", target.string(),
                     is_enough
                         ? ""
                         : fmt::format("; it has under {} rounds, so no time can be judged by it",
                                       kFewestSamples));
}

}  // namespace graphbench::ci
