#pragma once

#include <set>

#include "analysis/trace/summary.h"
#include "bench/protocol/trace_buffer.h"

namespace graphbench::runner {

/// Takes a trace out of its buffer, while its process runs or afterwards. The process may overwrite
/// the buffer at any time, so nothing in it is trusted.
class TraceReader {
 public:
  explicit TraceReader(protocol::TraceBuffer& buffer) : buffer_(buffer), state_{buffer.pid} {}

  struct Batch {
    std::vector<std::string> notes;
    /// Sorted by TraceEvent::moment().
    std::vector<ThreadEvent> events;
  };

  /// Returns what is new, and frees the chunks that held it. `until` must be in the past. Events
  /// from that moment on are kept for the next batch, because they may depend on one that has not
  /// been seen yet.
  Batch take(Nanoseconds until);

  /// As of the last take().
  [[nodiscard]] const trace::ProcessState& state() const { return state_; }

 private:
  void take_chunk(std::size_t index);
  void take_notes(std::vector<std::string>& notes);

  protocol::TraceBuffer& buffer_;
  trace::ProcessState state_;
  /// How many events of each chunk have been taken.
  std::vector<std::uint32_t> taken_;
  std::uint32_t note_bytes_ = 0;
  std::vector<ThreadEvent> waiting_;
  /// The threads that have made calls. At most two are kept.
  std::set<int> threads_;
  std::uint64_t damaged_ = 0;
};

}  // namespace graphbench::runner
