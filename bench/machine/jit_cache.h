#pragma once

#include "bench/process/command.h"
#include "support/temporary_folder.h"

/// The JIT cache is the folder in which the driver keeps the code that it has compiled from PTX.
namespace graphbench::runner {

/// Returns the cache's folder for a process with this environment.
std::filesystem::path jit_cache_folder(const Environment& environment);

/// The size of the compiled code. Nothing if the folder cannot be listed in a second.
std::optional<std::int64_t> jit_cache_bytes(const std::filesystem::path& folder);

/// A cache that begins empty, and that no other program uses.
class PrivateJitCache {
 public:
  void give_to(Command& command) const;
  [[nodiscard]] std::optional<std::int64_t> bytes() const {
    return jit_cache_bytes(folder_.path());
  }

 private:
  TemporaryFolder folder_{"graphbench-jit"};
};

}  // namespace graphbench::runner
