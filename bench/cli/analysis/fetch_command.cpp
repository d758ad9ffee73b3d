// graphbench fetch [--driver=VERSIONS] [--cupti=VERSIONS]
#include "bench/cli/parsing.h"
#include "bench/versions/version_store.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

using versions::Library;
using versions::Version;
using versions::VersionStore;

/// Says where the version is cached, or what is wrong with its entry.
std::string entry_state(const versions::Cache& cache, const Version& version) {
  try {
    return "cached: " + cache.path_of(version).string();
  } catch (const UsageError& error) {
    return fmt::format("damaged: {}", error.what());
  }
}

void list_library(const Library& library) {
  VersionStore store(library, VersionStore::Purpose::fetch);
  const std::vector<Version> cached = store.cache().versions();
  std::vector<Cells> rows;
  for (const Version& version : store.known()) {
    const bool is_cached = std::ranges::count(cached, version) > 0;
    rows.push_back(
        {version.text(), is_cached ? entry_state(store.cache(), version) : "not cached"});
  }
  print(fmt::format("--{}\n{}", library.flag,
                    rows.empty() ? "  none\n" : indented_table(rows, "ll")));
  if (!store.problem().empty())
    print(warning_lines({"cannot ask which versions are published: " + store.problem()}));
}

void fetch_library(const Library& library, const std::string& list, bool is_dry_run) {
  VersionStore store(library, VersionStore::Purpose::fetch);
  std::vector<Version> wanted;
  for (const std::string& piece : split(list, ',')) {
    const std::string value(trimmed(piece));
    if (value == versions::kSystemVersion)
      continue;  // so that a sweep's list can be given as it is
    const auto chosen = store.choose(value);
    if (!chosen) {
      throw UsageError(
          fmt::format("--{}: '{}' is not a version such as 12.4, or a range such as "
                      "12.0..12.9",
                      library.flag, value));
    }
    wanted.insert(wanted.end(), chosen->begin(), chosen->end());
  }
  store.fetch(wanted, is_dry_run);
  if (is_dry_run) return;
  for (const Version& version : wanted) {
    print(fmt::format("{} {} is {}\n", library.title, version.text(),
                      printable(store.cache().path_of(version).string())));
  }
}

int fetch_command(CLI::App& parser, const Arguments& arguments) {
  std::array<std::pair<Library, std::string>, 2> lists = {
      {{versions::kDriver, ""}, {versions::kCupti, ""}}};
  for (auto& [library, list] : lists) {
    add_path_flag(parser, fmt::format("--{}", library.flag), "VERSIONS",
                  "Versions, prefixes and ranges, with commas between", list)
        ->join(',');
  }
  bool is_dry_run = false;
  parser.add_flag("--dry-run", is_dry_run, "Only say what would be fetched");
  parser.footer("With no version, lists those that exist. GRAPHBENCH_CACHE names the cache.");
  if (!parse(parser, arguments)) return kExitGood;

  const bool only_lists = lists[0].second.empty() && lists[1].second.empty();
  if (only_lists)
    print(fmt::format("The cache is {}\n", printable(versions::cache_root().string())));
  for (const auto& [library, list] : lists) {
    if (only_lists) list_library(library);
    if (!list.empty()) fetch_library(library, list, is_dry_run);
  }
  return kExitGood;
}

const Subcommand fetch_subcommand(
    "fetch", "Lists the versions of the driver and of CUPTI, or puts some in the cache.",
    fetch_command);

}  // namespace
}  // namespace graphbench::cli
