#include "bench/versions/version_store.h"

#include <algorithm>
#include <iostream>
#include <set>

#include "support/display.h"
#include "support/errors.h"
#include "support/posix.h"
#include "support/strings.h"

namespace graphbench::versions {
namespace {

bool is_existing_path(const std::string& text) {
  std::error_code absent;
  return std::filesystem::exists(text, absent);
}

void tell_user(const std::string& line) {
  std::cerr << "graphbench: " << printable(line) << '\n';
}

}  // namespace

VersionStore::VersionStore(const Library& library, Purpose purpose)
    : library_(library), purpose_(purpose), cache_(library) {}

const Published& VersionStore::published() {
  if (published_) return *published_;
  if (purpose_ == Purpose::measure && environment_variable("GRAPHBENCH_INSTALL") == "never")
    return published_.emplace(Published{.problem = "GRAPHBENCH_INSTALL is never"});
  published_ = list_published(library_);
  std::vector<Version> versions;
  for (const auto& entry : published_->packages) versions.push_back(entry.first);
  if (!versions.empty()) cache_.set_last_published(versions);
  return *published_;
}

std::vector<Version> VersionStore::known() {
  std::set<Version> all;
  for (const auto& entry : published().packages) all.insert(entry.first);
  for (const std::vector<Version>& some : {cache_.versions(), cache_.last_published()})
    all.insert(some.begin(), some.end());
  return {all.begin(), all.end()};
}

void VersionStore::refuse_without_network(const std::string& wanted) {
  throw UsageError(fmt::format(
      "{0} {1} is not in the cache, and cannot be fetched here: {2}. On a machine with a network "
      "and this kind of CPU, run \"GRAPHBENCH_CACHE=cache graphbench fetch --{3}={1}\", and copy "
      "what is in the folder cache to {4} here",
      library_.title, wanted, problem(), library_.flag, cache_root().string()));
}

std::optional<std::vector<Version>> VersionStore::choose(const std::string& text) {
  const std::optional<Version> prefix = Version::parse(text);
  const std::optional<VersionRange> range =
      prefix ? VersionRange{*prefix, *prefix} : VersionRange::parse(text);
  if (!range) return std::nullopt;

  const std::vector<Version> cached = range->select(cache_.versions());
  const bool is_all_cached = prefix || cached == range->select(cache_.last_published());
  const bool is_cache_enough = purpose_ == Purpose::measure && !cached.empty() && is_all_cached;
  const std::vector<Version> matches = is_cache_enough ? cached : range->select(known());
  if (!matches.empty()) return prefix ? std::vector{matches.back()} : matches;
  if (!problem().empty()) refuse_without_network(text);
  throw UsageError(fmt::format(
      "--{}={}: there is no such path, and no such version. The versions are {}, and {} is the one "
      "that is installed",
      library_.flag, text, versions_text(known(), ", "), kSystemVersion));
}

void VersionStore::fetch(std::vector<Version> versions, bool is_dry_run) {
  std::ranges::sort(versions);
  versions.erase(std::unique(versions.begin(), versions.end()), versions.end());
  const std::vector<Version> cached = cache_.versions();
  std::erase_if(versions,
                [&](const Version& each) { return std::ranges::count(cached, each) > 0; });
  if (versions.empty()) return;
  if (!problem().empty()) refuse_without_network(versions_text(versions, ","));
  for (const Version& version : versions) {
    if (published().packages.contains(version)) continue;
    throw UsageError(fmt::format("{} {} is no longer published", library_.title, version.text()));
  }
  tell_user(fmt::format("{} {} {} into {}", is_dry_run ? "would fetch" : "will fetch",
                        library_.title, versions_text(versions, ", "), cache_root().string()));
  for (const Version& version : versions) {
    const Package& package = published().packages.at(version);
    tell_user(fmt::format("  NVIDIA's package {} {}, with {}", package.name, version.text(),
                          package.installer.string()));
    if (is_dry_run) continue;
    cache_.add(version, [&](const std::filesystem::path& scratch) {
      return install(library_, package, version, scratch);
    });
  }
}

std::pair<std::string, std::string> choose_library(const Library& library,
                                                   const std::string& value) {
  if (value.empty() || is_existing_path(value)) return {value, ""};
  if (value == kSystemVersion) return {};
  const bool is_list = value.find(',') != std::string::npos && value.find('/') == std::string::npos;
  if (is_list || VersionRange::parse(value)) {
    throw UsageError(fmt::format(
        "--{0}={1}: a set-up has one version; for several, use graphbench sweep --{0}={1}",
        library.flag, value));
  }
  if (!Version::parse(value)) return {value, ""};
  VersionStore store(library, VersionStore::Purpose::measure);
  const Version version = store.choose(value).value().front();
  if (version.text() != value)
    tell_user(fmt::format("--{}={} is version {}", library.flag, value, version.text()));
  store.fetch({version});
  return {store.cache().path_of(version), version.text()};
}

std::vector<std::string> expand_library_list(const Library& library, const std::string& list) {
  if (is_existing_path(list)) return {list};
  std::optional<VersionStore> store;
  std::vector<std::string> values;
  std::vector<Version> needed;
  for (const std::string& piece : split(list, ',')) {
    const std::string value(trimmed(piece));
    if (value.empty())
      throw UsageError(fmt::format("--{}={}: an entry is empty", library.flag, list));
    const bool is_range = VersionRange::parse(value).has_value();
    if (is_existing_path(value) || !(is_range || Version::parse(value))) {
      values.push_back(value);
      continue;
    }
    if (!store) store.emplace(library, VersionStore::Purpose::measure);
    const std::vector<Version> chosen = store->choose(value).value();
    for (const Version& version : chosen) {
      values.push_back(is_range ? version.text() : value);
      needed.push_back(version);
    }
  }
  if (store) store->fetch(needed);
  return values;
}

}  // namespace graphbench::versions
