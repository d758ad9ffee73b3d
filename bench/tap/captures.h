#pragma once

#include <cuda.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

namespace graphbench::tap {

/// Bytes in use, on the device and in this process.
struct Memory {
  std::int64_t device = 0;
  std::int64_t host = 0;

  /// Reading them takes a fraction of a millisecond.
  static std::optional<Memory> now();
};

/// Tracks the open captures, because some of the tap's own driver calls would break one. Any thread
/// may call it.
class Captures {
 public:
  [[nodiscard]] bool any_is_open() const { return any_is_open_; }
  /// Whether work for this stream goes into a capture.
  static bool include(CUstream stream);

  void begin(std::uint64_t stream, std::optional<Memory> in_use);
  /// Returns what begin() was given.
  std::optional<Memory> end(std::uint64_t stream);

  /// Returns the stream's handle. CU_STREAM_PER_THREAD gets a different key in each thread.
  static std::uint64_t key_of(CUstream stream);

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, std::optional<Memory>> open_;
  std::atomic<bool> any_is_open_ = false;
};

}  // namespace graphbench::tap
