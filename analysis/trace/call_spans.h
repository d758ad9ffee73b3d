#pragma once

#include <unordered_map>
#include <vector>

#include "model/start_account.h"
#include "model/trace.h"

namespace graphbench::trace {

/// One call, or launches and waits that follow each other closely.
struct CallSpan {
  Nanoseconds began = 0;
  Nanoseconds ended = 0;
  int thread = 0;
  StartPart part = StartPart::warm_up;
  /// It is one long wait for the GPU, and so perhaps for another rank.
  bool is_wait = false;
};

/// Sorts a process's calls by the part of a start that they would belong to. A large server makes
/// millions of calls before it is ready, which is more than a CallLog holds. Past its own limit,
/// this keeps the earliest spans.
class CallSpans {
 public:
  /// Takes an event of any kind.
  void add(const ThreadEvent& event);

  /// The spans of any one thread are in order of time.
  [[nodiscard]] const std::vector<CallSpan>& calls() const { return calls_; }
  /// In the order of their ends.
  [[nodiscard]] const std::vector<CallSpan>& captures() const { return captures_; }

 private:
  static constexpr std::size_t kMost = 1 << 18;

  struct Thread {
    std::size_t last = 0;
    /// The driver's compiler was loaded when its last call ended.
    bool may_have_compiled = false;
  };

  void follow_capture(const ThreadEvent& event);

  std::vector<CallSpan> calls_;
  std::vector<CallSpan> captures_;
  std::unordered_map<int, Thread> threads_;
  /// When each open capture began, by its stream.
  std::unordered_map<std::uint64_t, Nanoseconds> open_captures_;
};

}  // namespace graphbench::trace
