#pragma once

#include "bench/doctor/evidence.h"
#include "support/posix.h"

/// What the host's files say. None of this touches a GPU or waits for the driver.
namespace graphbench::doctor {

/// Adds to the machine's facts, or to what is unread. `environment` is that of the starts.
void describe_host_state(const Environment& environment, Machine& machine);

/// The counters that are read before and after a start. Each is absent if it cannot be read.
struct HostCounters {
  std::optional<std::int64_t> cache_bytes;
  std::optional<std::int64_t> compaction_stalls;
  std::optional<Nanoseconds> memory_wait;

  static HostCounters read(const Environment& environment);
};

/// The PCI addresses of the NVIDIA GPUs that are runtime-suspended.
std::vector<std::string> suspended_gpus();

/// The names of this host and user, each with the text that replaces it in a bundle.
Context private_names();

}  // namespace graphbench::doctor
