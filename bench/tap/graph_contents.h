#pragma once

#include <unordered_set>

#include "bench/tap/conditionals.h"
#include "bench/tap/trace_writer.h"

namespace graphbench::tap {

/// Reads what graphs hold, and gives each different content a note. Any thread may call it.
class GraphContents {
 public:
  GraphContents(TraceWriter& trace, Conditionals& conditionals)
      : trace_(trace), conditionals_(conditionals) {}

  /// Returns a hash of the content, which is its note's number. What the driver does not say is
  /// left out.
  std::uint64_t describe(CUgraph graph);

 private:
  TraceWriter& trace_;
  Conditionals& conditionals_;
  std::mutex mutex_;
  std::unordered_set<std::uint64_t> described_;
};

}  // namespace graphbench::tap
