#pragma once

#include <filesystem>
#include <string>

#include "support/clock.h"

namespace graphbench::worker {

/// Lets the copies of a worker see how far the others have come. Each leaves an entry, named for
/// its pid, in a folder for each stage.
class Meeting {
 public:
  /// With one member there is nobody to wait for, and no folder is needed.
  Meeting(std::filesystem::path folder, unsigned members)
      : folder_(std::move(folder)), members_(members) {}

  /// Waits until all have arrived. Throws a Failure after `patience`.
  void gather(Nanoseconds patience) const;

  void announce_finished() const { announce("finished"); }
  /// Whether each member has finished, or has died.
  [[nodiscard]] bool have_all_finished() const;

 private:
  void announce(const std::string& stage) const;

  std::filesystem::path folder_;
  unsigned members_;
};

}  // namespace graphbench::worker
