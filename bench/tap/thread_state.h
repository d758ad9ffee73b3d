#pragma once

#include "bench/tap/site_sampler.h"
#include "bench/tap/thread_clock.h"
#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// What the tap keeps for each thread. It is kept together, because the CPU's caches have gone cold
/// by the time that the program makes its next call.
struct ThreadState {
  /// While this is set, the thread's driver calls come from a profiler and not from the program.
  bool is_in_tap = false;
  ThreadClock clock;
  /// When its latest traced call returned.
  Nanoseconds last_ended = 0;
  TraceWriter::Cursor cursor;
  SiteSampler sampler;
  /// Keys of FirstUses that are known to have been used.
  std::array<std::uint64_t, 128> recent_uses{};
};

/// Finding the thread's state costs a call into the loader, so a traced call does it only once.
inline ThreadState& this_thread() {
  static constinit thread_local ThreadState own;
  ThreadState* found = &own;
  asm("" : "+r"(found));  // keeps the compiler from looking it up again at each use
  return *found;
}

}  // namespace graphbench::tap
