#pragma once

#include "analysis/trace/summary.h"
#include "bench/process/command.h"
#include "support/temporary_folder.h"

namespace graphbench::runner {

/// A private folder, at first empty, for the cache of each compiler. The user's own are not read.
class ColdCaches {
 public:
  /// Throws std::system_error.
  ColdCaches();

  void give_to(Command& command) const;
  /// The size of each cache, keyed by the variable that names its folder.
  [[nodiscard]] std::map<std::string, double> bytes() const;
  /// Says which caches these processes chose for themselves, and which were therefore not empty.
  [[nodiscard]] std::set<std::string> notes_on(
      const std::vector<trace::ProcessSummary>& processes) const;

 private:
  TemporaryFolder folder_{"graphbench-cold"};
  /// Keyed by the variable that names the folder.
  std::map<std::string, std::filesystem::path> folders_;
};

}  // namespace graphbench::runner
