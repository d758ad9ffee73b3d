#pragma once

#include <cstdint>

namespace graphbench {

/// Spreads every bit over the whole word, as SplitMix64 does. Stored fingerprints depend on it.
constexpr std::uint64_t mixed(std::uint64_t value) {
  value = (value + 1) * 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

constexpr std::uint64_t mixed(std::uint64_t first, std::uint64_t second) {
  return mixed(mixed(first) ^ second);
}

}  // namespace graphbench
