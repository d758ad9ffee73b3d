#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "bench/cupti/cupti.h"
#include "model/profiler_state.h"

namespace graphbench {

struct RecordCounts {
  std::uint64_t kernels = 0;
  std::uint64_t graphs = 0;
  std::uint64_t api_calls = 0;
  std::uint64_t dropped = 0;

  RecordCounts& operator+=(const RecordCounts& more);
};

/// What is recorded beside API calls. With `callbacks`, those are seen through the callback API.
enum class Tracing { kernels, graphs, callbacks };

Tracing tracing_of(ProfilerState state);

/// Where the threads that call CUDA put their records.
enum class Buffers { per_thread_if_possible, per_thread, shared };

/// Traces through CUPTI as PyTorch's profiler does, and only counts the records. CUPTI serves one
/// client, so a process has one of these.
class CuptiTracer {
 public:
  CuptiTracer(Cupti cupti, Tracing tracing);

  /// May be called again after finalizing.
  void start(Buffers buffers);
  /// Disables tracing, but leaves CUPTI attached to the driver.
  void stop();
  /// Detaches CUPTI. The device must be idle and the records flushed.
  void finalize();
  /// The same from the exit callback of a runtime call, as PyTorch does.
  void finalize_in_callback(void (*make_runtime_call)());

  [[nodiscard]] bool has_other_subscriber() const;
  /// Subscribes to the runtime's or the driver's calls, which take_call_count() then counts.
  void count_calls(CUpti_CallbackDomain domain);
  /// The calls since the last time. It calls nothing in CUPTI, which would attach it again.
  static std::uint64_t take_call_count();

  /// Flushes, and returns what arrived since the last call. The device must be idle.
  RecordCounts take_records();

  [[nodiscard]] std::map<std::string, std::string> facts() const;

 private:
  void choose_buffers(Buffers buffers);
  void subscribe(CUpti_CallbackFunc callback, std::initializer_list<CUpti_CallbackDomain> domains);

  Cupti cupti_;
  Tracing tracing_;
  std::uint32_t version_ = 0;
  std::optional<bool> has_per_thread_buffers_;
};

}  // namespace graphbench
