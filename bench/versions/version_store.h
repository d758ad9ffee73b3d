#pragma once

#include "bench/versions/cache.h"
#include "bench/versions/packages.h"

namespace graphbench::versions {

/// The versions of one library: those that are cached, and those that can be fetched. It asks the
/// network only when the cache cannot answer. Its functions throw UsageError and Interrupted.
class VersionStore {
 public:
  /// `graphbench fetch` asks for the newest published version. A measurement takes a cached version
  /// if one matches, and fetches nothing under GRAPHBENCH_INSTALL=never.
  enum class Purpose { fetch, measure };

  VersionStore(const Library& library, Purpose purpose);

  /// Returns every known version, sorted. Without a network, these are the cached versions and
  /// those that were published when it was last asked.
  std::vector<Version> known();
  /// Why no published version could be listed. It is empty if some were.
  const std::string& problem() { return published().problem; }

  /// For a prefix, returns the newest version that has it. For a range, returns all its versions.
  /// Any other text gives nothing.
  std::optional<std::vector<Version>> choose(const std::string& text);
  /// Adds the missing versions to the cache, and says so on stderr first.
  void fetch(std::vector<Version> versions, bool is_dry_run = false);

  [[nodiscard]] const Cache& cache() const { return cache_; }

 private:
  const Published& published();
  [[noreturn]] void refuse_without_network(const std::string& wanted);

  Library library_;
  Purpose purpose_;
  Cache cache_;
  std::optional<Published> published_;
};

/// What a value of the library's flag stands for: a path, a version, or "system". A path that
/// exists wins. Returns the path, which is empty for "system", and the version if there is one.
std::pair<std::string, std::string> choose_library(const Library& library,
                                                   const std::string& value);

/// Splits a list of such values at its commas, puts versions in place of ranges, and fetches all
/// that are missing.
std::vector<std::string> expand_library_list(const Library& library, const std::string& list);

}  // namespace graphbench::versions
