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

/// Controls whichever profiler a state has: CUPTI, or the capture range of a tool. With neither,
/// the methods do nothing. The device must be idle for all but open() and expect().
class Profile {
 public:
  Profile(ProfilerState state, std::string cupti_file, const protocol::Sender& sender)
      : state_(state), cupti_file_(std::move(cupti_file)), sender_(sender) {}

  /// Loads CUPTI if need be, and begins to record. May be called again after finalize().
  void open(Buffers buffers = Buffers::per_thread_if_possible);
  void flush();
  void stop();
  void finalize(Finalize how = Finalize::directly);
  /// See CuptiTracer::finalize_with_proof().
  std::uint64_t finalize_with_proof();
  /// Waits for the device, and then stops, flushes and finalizes.
  void close(Finalize how = Finalize::directly);

  /// Notes work that the profiler should have seen.
  void expect(const TracedWork& work);
  /// Returns the counts of the records that were flushed, and of those expected, since the last
  /// call. Throws FailureError if CUPTI gave too few. For a tool's trace, the runner counts the
  /// records.
  Counters prove();
  /// The kernel records flushed since prove().
  [[nodiscard]] std::uint64_t kernel_records() const { return records_.kernels; }

  /// Under nsys, runs the marker kernel, whose name shows that a raw trace holds CUDA work.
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
