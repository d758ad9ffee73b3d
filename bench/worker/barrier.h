#pragma once

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <string>
#include <thread>

#include "model/failure.h"
#include "support/clock.h"
#include "support/posix.h"

namespace graphbench::worker {

/// Lets the copies of a worker see how far the others have come. Each stage has a folder, in which
/// each copy leaves an entry named for its pid.
class Barrier {
 public:
  /// With one member there is nobody to wait for, and no folder is needed.
  Barrier(std::filesystem::path folder, unsigned members)
      : folder_(std::move(folder)), members_(members) {}

  /// Waits until all have arrived. Throws FailureError after `timeout`.
  void wait_for_all(Nanoseconds timeout) const {
    if (members_ == 1) return;
    announce("arrived");
    const Nanoseconds deadline = monotonic_now() + timeout;
    while (numbered_entries(folder_ / "arrived").size() < members_) {
      if (monotonic_now() > deadline)
        throw FailureError(Failure::Kind::error, "another process never started");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  void announce_finished() const { announce("finished"); }
  /// Whether each member has finished, or has died.
  [[nodiscard]] bool have_all_finished() const {
    if (members_ == 1) return true;
    return std::ranges::all_of(numbered_entries(folder_ / "arrived"), [&](int pid) {
      return std::filesystem::exists(folder_ / "finished" / std::to_string(pid)) ||
             kill(pid, 0) != 0;
    });
  }

 private:
  void announce(const std::string& stage) const {
    if (members_ > 1)
      std::filesystem::create_directories(folder_ / stage / std::to_string(getpid()));
  }

  std::filesystem::path folder_;
  unsigned members_;
};

}  // namespace graphbench::worker
