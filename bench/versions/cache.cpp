#include "bench/versions/cache.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "support/errors.h"
#include "support/output_file.h"
#include "support/strings.h"
#include "support/temporary_folder.h"

namespace graphbench::versions {
namespace {

namespace fs = std::filesystem;

/// Each entry has this file, which lists the size and name of its other files. Without that check,
/// a library cut short by a bad copy would crash, and its version would get the blame.
constexpr const char* kSizesFile = "graphbench-sizes.txt";
constexpr const char* kPublishedFile = "published.txt";

std::string size_line(const fs::path& file) {
  std::error_code absent;
  return fmt::format("{} {}", fs::file_size(file, absent), file.filename().string());
}

std::vector<Version> sorted_versions(const std::vector<std::string>& texts) {
  std::vector<Version> versions;
  for (const std::string& text : texts) {
    if (const auto version = Version::parse(trimmed(text))) versions.push_back(*version);
  }
  std::ranges::sort(versions);
  return versions;
}

}  // namespace

fs::path cache_root() {
  for (const auto& [variable, below] : {std::pair{"GRAPHBENCH_CACHE", ""},
                                        {"XDG_CACHE_HOME", "/graphbench"},
                                        {"HOME", "/.cache/graphbench"}}) {
    const std::string folder = environment_variable(variable).value_or("");
    if (!folder.empty()) return fs::absolute(folder + below);
  }
  throw UsageError("HOME is not set; name a folder for fetched versions in GRAPHBENCH_CACHE");
}

Cache::Cache(const Library& library) : library_(library) {
  utsname system{};
  check_system(uname(&system), "uname");
  folder_ = cache_root() / system.machine / library.flag;
}

std::vector<Version> Cache::versions() const {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error))
    names.push_back(entry.path().filename());
  if (error && error != std::errc::no_such_file_or_directory)
    throw UsageError(
        fmt::format("cannot read the cache {}: {}", folder_.string(), error.message()));
  return sorted_versions(names);
}

fs::path Cache::path_of(const Version& version) const {
  const fs::path entry = folder_ / version.text();
  const auto damaged = [&](const std::string& name) {
    return UsageError(fmt::format(
        "{} is missing or cut short; delete {}, and fetch or copy it again", name, entry.string()));
  };
  fs::path library;
  for (const std::string& line : split(read_system_file(entry / kSizesFile).value_or(""), '\n')) {
    if (line.empty()) continue;
    const std::string name = line.substr(line.find(' ') + 1);
    if (size_line(entry / name) != line) throw damaged(name);
    if (name.starts_with(library_.file_prefix)) library = entry / name;
  }
  if (library.empty()) throw damaged(kSizesFile);
  return library_.is_given_as_folder ? entry : library;
}

void Cache::add(const Version& version,
                const std::function<fs::path(const fs::path&)>& fill) const {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error || access(folder_.c_str(), W_OK) != 0) {
    throw UsageError(fmt::format("cannot write to the cache {}; name another in GRAPHBENCH_CACHE",
                                 folder_.string()));
  }
  const TemporaryFolder scratch(".fetch", folder_);
  const fs::path filled = fill(scratch.path());
  std::string sizes;
  for (const fs::directory_entry& entry : fs::directory_iterator(filled)) {
    if (entry.is_regular_file()) sizes += size_line(entry) + "\n";
  }
  OutputFile(filled / kSizesFile).finish(sizes);
  fs::rename(filled, folder_ / version.text(), error);
  if (error && error != std::errc::directory_not_empty && error != std::errc::file_exists)
    throw std::system_error(error, "cannot add to the cache " + folder_.string());
}

std::vector<Version> Cache::last_published() const {
  return sorted_versions(split(read_system_file(folder_ / kPublishedFile).value_or(""), '\n'));
}

void Cache::set_last_published(const std::vector<Version>& versions) const {
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  try {
    OutputFile(folder_ / kPublishedFile).finish(versions_text(versions, "\n") + "\n");
  } catch (const UsageError&) {
    return;  // it is read-only, or another fetch is writing the same list
  }
}

}  // namespace graphbench::versions
