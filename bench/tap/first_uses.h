#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace graphbench::tap {

/// Tells the first use of a key from later ones. Every kernel launch uses it, so it takes no lock.
class FirstUses {
 public:
  /// Once the table has no room near a key, that key counts as used.
  bool is_first(std::uint64_t key) {
    constexpr std::size_t kMostProbes = 16;
    const std::uint64_t mixed = (key * 0x9e3779b97f4a7c15) | 1;
    for (std::size_t probe = 0; probe < kMostProbes; ++probe) {
      std::atomic<std::uint64_t>& slot = slots_[((mixed >> 40) + probe) % slots_.size()];
      std::uint64_t held = slot.load(std::memory_order_relaxed);
      if (held == 0 && slot.compare_exchange_strong(held, mixed)) return true;
      if (held == mixed) return false;
    }
    return false;
  }

 private:
  std::array<std::atomic<std::uint64_t>, 1 << 15> slots_{};
};

}  // namespace graphbench::tap
