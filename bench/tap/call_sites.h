#pragma once

#include "bench/tap/first_uses.h"
#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Takes stacks, and gives each different stack and frame a note. Any thread may call it.
class CallSites {
 public:
  explicit CallSites(TraceWriter& trace) : trace_(trace) {}

  /// Adds the calling thread's stack to the trace, as the site of its last event. It takes the
  /// Python stack if the thread has one, and the native stack otherwise.
  [[gnu::cold]] void add_site(unsigned stands_for = 1);

 private:
  using Frames = std::vector<std::uint64_t>;

  Frames python_frames();
  Frames native_frames();

  TraceWriter& trace_;
  FirstUses described_;
};

}  // namespace graphbench::tap
