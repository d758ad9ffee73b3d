#pragma once

#include <cstdlib>
#include <string_view>

namespace fake {

/// FAKE_MACHINE makes the fake driver, CUPTI and NVML those of another kind of machine, as NVIDIA's
/// headers and guides describe it: "525", "exclusive", "mps", "mig", "wsl", "vgpu", "confidential",
/// "protected-pcie", "volta", "lost" or "forbidden". In the last two, that is true of GPU 1.
inline bool is_machine(std::string_view kind) {
  const char* machine = std::getenv("FAKE_MACHINE");
  return machine != nullptr && kind == machine;
}

}  // namespace fake
