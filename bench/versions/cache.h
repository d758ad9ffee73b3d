#pragma once

#include <filesystem>
#include <functional>

#include "bench/versions/library.h"
#include "bench/versions/version.h"

namespace graphbench::versions {

/// GRAPHBENCH_CACHE, or graphbench in the user's cache folder. Throws UsageError if there is none.
std::filesystem::path cache_root();

/// The entries of one library. They hold no absolute path, so the cache can be copied.
class Cache {
 public:
  explicit Cache(const Library& library);

  /// Sorted.
  [[nodiscard]] std::vector<Version> versions() const;
  /// Returns the path to give to the library's flag. Throws UsageError if the entry is damaged.
  [[nodiscard]] std::filesystem::path path_of(const Version& version) const;

  /// `fill` gets a scratch folder, and returns the folder in it that becomes the entry. An entry
  /// appears whole or not at all, and one that another process has added meanwhile stays.
  void add(const Version& version,
           const std::function<std::filesystem::path(const std::filesystem::path&)>& fill) const;

  /// The sorted versions that were published the last time that the network was asked.
  [[nodiscard]] std::vector<Version> last_published() const;
  /// Does nothing to a cache that cannot be written.
  void set_last_published(const std::vector<Version>& versions) const;

 private:
  Library library_;
  std::filesystem::path folder_;
};

}  // namespace graphbench::versions
