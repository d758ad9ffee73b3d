#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

/// The spelling of facts that both a worker and the tap read from the driver.
namespace graphbench {

/// "12.4" for 12040.
inline std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// As nvidia-smi prints it.
inline std::string gpu_uuid_text(std::span<const char, 16> uuid) {
  const std::span bytes(reinterpret_cast<const unsigned char*>(uuid.data()), uuid.size());
  const auto hex = [&](std::size_t first, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(bytes.subspan(first, count), ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2), hex(10, 6));
}

}  // namespace graphbench
