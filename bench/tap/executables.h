#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "support/mixing.h"

namespace graphbench::tap {

/// Counts the launches of each executable graph, to choose those that are timed on the device.
/// Every launch uses it, so it takes no lock. A graph that does not fit in the table is never
/// timed.
class Executables {
 public:
  struct Entry {
    std::atomic<std::uint64_t> handle;
    /// Which instantiation made the graph, counted from 1.
    std::atomic<std::uint32_t> number;
    std::atomic<std::uint32_t> launches;

    /// Returns the launch's number, from 1. Threads that race may get the same one.
    std::uint32_t count_launch() {
      const std::uint32_t launch = launches.load(std::memory_order_relaxed) + 1;
      launches.store(launch, std::memory_order_relaxed);
      return launch;
    }
  };

  void add(std::uint64_t handle, std::uint32_t number) {
    Entry* entry = find(handle);
    for (std::size_t probe = 0; entry == nullptr && probe < kProbes; ++probe) {
      std::uint64_t none = 0;
      if (at(handle, probe).handle.compare_exchange_strong(none, handle))
        entry = &at(handle, probe);
    }
    if (entry == nullptr) return;
    entry->number = number;
    entry->launches = 0;
  }

  /// Returns null if the handle is not in the table.
  Entry* find(std::uint64_t handle) {
    for (std::size_t probe = 0; handle != 0 && probe < kProbes; ++probe) {
      if (at(handle, probe).handle == handle) return &at(handle, probe);
    }
    return nullptr;
  }

  /// Returns 0 if the handle is not in the table.
  std::uint32_t number_of(std::uint64_t handle) {
    const Entry* entry = find(handle);
    return entry != nullptr ? entry->number.load() : 0;
  }

  void remove(std::uint64_t handle) {
    if (Entry* entry = find(handle)) entry->handle = 0;
  }

 private:
  static constexpr std::size_t kProbes = 16;

  Entry& at(std::uint64_t handle, std::size_t probe) {
    return entries_[(mixed(handle) + probe) % entries_.size()];
  }

  std::array<Entry, 1 << 14> entries_{};
};

}  // namespace graphbench::tap
