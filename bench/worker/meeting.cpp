#include "bench/worker/meeting.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "bench/worker/failure.h"
#include "support/posix.h"

namespace graphbench::worker {

void Meeting::announce(const std::string& stage) const {
  if (members_ > 1) std::filesystem::create_directories(folder_ / stage / std::to_string(getpid()));
}

void Meeting::gather(Nanoseconds patience) const {
  if (members_ == 1) return;
  announce("arrived");
  const Nanoseconds deadline = monotonic_now() + patience;
  while (numbered_entries(folder_ / "arrived").size() < members_) {
    if (monotonic_now() > deadline) throw Failure(Cause::error, "another process never started");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

bool Meeting::have_all_finished() const {
  if (members_ == 1) return true;
  return std::ranges::all_of(numbered_entries(folder_ / "arrived"), [&](int pid) {
    return std::filesystem::exists(folder_ / "finished" / std::to_string(pid)) || kill(pid, 0) != 0;
  });
}

}  // namespace graphbench::worker
