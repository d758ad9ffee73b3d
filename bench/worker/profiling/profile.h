#pragma once

#include <optional>

#include "bench/cupti/tracer.h"
#include "bench/protocol/sender.h"
#include "bench/worker/timing/traced_work.h"
#include "model/profiler_state.h"

namespace graphbench::worker {

/// With an empty `file` it takes the toolkit's CUPTI, and throws Unsupported if there is none.
Cupti open_cupti(const std::string& file);

enum class Finalize { directly, in_callback };

/// The controls of whichever profiler a state has: CUPTI, the capture range of a tool, or none, in
/// which case they do nothing. The device must be idle for all but open() and expect().
class Profile {
 public:
  Profile(ProfilerState state, std::string cupti_file, const protocol::Sender& sender)
      : state_(state), cupti_file_(std::move(cupti_file)), sender_(sender) {}

  /// Loads CUPTI if need be, and begins to record. May be called again after finalize().
  void open(Buffers buffers = Buffers::per_thread_if_possible);
  void flush();
  void stop();
  void finalize(Finalize how = Finalize::directly);
  /// As CuptiTracer does it.
  std::uint64_t finalize_with_proof();
  /// Waits for the device, and then stops, flushes and finalizes.
  void close(Finalize how = Finalize::directly);

  /// Notes work that the profiler should have seen.
  void expect(const TracedWork& work);
  /// What was flushed and what was expected since the last call. Throws FailureError if CUPTI fell
  /// short. A tool's trace is for the runner to count.
  Counters prove();
  /// The kernel records flushed since prove().
  [[nodiscard]] std::uint64_t kernel_records() const { return records_.kernels; }

  /// Under nsys, runs the kernel by which a raw stream is known to hold CUDA work.
  void mark_trace() const;
  /// Tells the runner which CUPTI this is, if any.
  void describe() const;
  /// Throws FailureError if a CUPTI is in the process that the state does not account for.
  void check_no_other_cupti() const;

  [[nodiscard]] ProfilerState state() const { return state_; }

 private:
  [[nodiscard]] bool has_capture_range() const;

  ProfilerState state_;
  std::string cupti_file_;
  const protocol::Sender& sender_;
  std::optional<CuptiTracer> tracer_;
  RecordCounts records_;
  TracedWork expected_;
  /// nsys records only the first capture range.
  bool is_range_over_ = false;
};

}  // namespace graphbench::worker
