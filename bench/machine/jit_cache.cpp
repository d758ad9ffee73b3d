#include "bench/machine/jit_cache.h"

#include "support/clock.h"
#include "support/strings.h"

namespace graphbench::runner {

namespace fs = std::filesystem;

fs::path jit_cache_folder(const Environment& environment) {
  const std::string chosen = value_in(environment, "CUDA_CACHE_PATH");
  return chosen.empty() ? value_in(environment, "HOME") + "/.nv/ComputeCache" : chosen;
}

std::optional<std::int64_t> jit_cache_bytes(const fs::path& folder) {
  // A cache may be on a slow network disk.
  const Nanoseconds deadline = monotonic_now() + kSecond;
  std::int64_t bytes = 0;
  try {
    if (!fs::exists(folder)) return 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (monotonic_now() > deadline) return std::nullopt;
      // The driver keeps an index there even if it has compiled nothing.
      if (entry.is_regular_file() && entry.path().filename() != "index")
        bytes += static_cast<std::int64_t>(entry.file_size());
    }
  } catch (const fs::filesystem_error&) {
    return std::nullopt;
  }
  return bytes;
}

void PrivateJitCache::give_to(Command& command) const {
  command.environment["CUDA_CACHE_PATH"] = folder_.path();
  command.environment["CUDA_CACHE_DISABLE"] = "0";
  command.environment["CUDA_CACHE_MAXSIZE"] = "4294967296";
  command.scratch.push_back(folder_.path());
}

}  // namespace graphbench::runner
