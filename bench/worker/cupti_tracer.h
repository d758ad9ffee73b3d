#pragma once

#include <cupti_result.h>

#include <cstdint>
#include <string>

#include "bench/protocol/events.h"
#include "support/shared_library.h"

namespace graphbench::worker {

struct RecordCounts {
  std::uint64_t kernels = 0;
  std::uint64_t api_calls = 0;
  std::uint64_t dropped = 0;
};

/// Traces kernels and API calls through CUPTI's activity API, as PyTorch's profiler does, and only
/// counts the records. CUPTI serves one client, so a process has one of these.
class CuptiTracer {
 public:
  /// Loads CUPTI. With an empty `file` it takes the toolkit's, and throws Unsupported if there is
  /// none.
  explicit CuptiTracer(const std::string& file);

  void start();
  /// Disables tracing, but leaves CUPTI attached to the driver.
  void stop();
  /// Detaches CUPTI. The device must be idle and the records flushed.
  void finalize();

  /// Flushes, and returns what arrived since the last call. The device must be idle.
  RecordCounts take_records();

  [[nodiscard]] protocol::Facts facts() const;

 private:
  void check(CUptiResult result, const char* call) const;
  void use_per_thread_buffers();

  SharedLibrary library_;
  std::uint32_t version_ = 0;
  bool per_thread_buffers_ = false;
};

}  // namespace graphbench::worker
