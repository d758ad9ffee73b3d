#pragma once

#include "bench/versions/cache.h"
#include "bench/versions/packages.h"

namespace graphbench::versions {

/// The versions of one library: those that are cached, and those that can be fetched. It asks the
/// network only when the cache cannot answer. Its functions throw UsageError and Interrupted.
class VersionStore {
 public:
  /// `graphbench fetch` wants the newest that is published. A measurement is content with the
  /// cache, and fetches nothing under GRAPHBENCH_INSTALL=never.
  enum class Purpose { fetch, measure };

  VersionStore(const Library& library, Purpose purpose);

  /// Sorted. Without a network, those that are cached or were published when last asked.
  std::vector<Version> known();
  /// Why the network gave none. Empty if it did.
  const std::string& problem() { return published().problem; }

  /// The newest version with a prefix, or those of a range. Nothing for any other text.
  std::optional<std::vector<Version>> choose(const std::string& text);
  /// Adds those that are missing to the cache, and says so on stderr first.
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
