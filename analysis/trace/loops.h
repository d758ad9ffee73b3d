#pragma once

#include <span>
#include <vector>

#include "analysis/trace/work.h"

namespace graphbench::trace {

/// A stretch of a program in which one call, its *anchor*, recurs. A *pass* is what follows one
/// anchor, up to and including the next. A pass is *usual* if another pass has the same launches,
/// and most passes of a loop are.
struct Loop {
  std::uint64_t key = 0;
  /// The indexes of its anchors among the calls. There is one more anchor than there are passes.
  std::vector<std::uint32_t> anchors;
  /// The anchors that end a pass which launches a kernel or a graph.
  std::vector<std::uint32_t> working_anchors;
  /// What it would take if every pass took the median time.
  double usual_time = 0;

  [[nodiscard]] std::size_t passes() const { return anchors.size() - 1; }
  [[nodiscard]] std::uint32_t first() const { return anchors.front(); }
  [[nodiscard]] std::uint32_t last() const { return anchors.back(); }
};

using Calls = std::span<const Work>;
/// Loops over one stretch of the program, from the outermost to the innermost.
using Nest = std::vector<const Loop*>;

/// Whether something that happens at these rising places has not stopped by `end`. That is so if it
/// has recurred, and what follows its last place is at most twice its longest gap.
bool goes_on_until(std::span<const std::size_t> places, std::size_t end);

/// Finds the loops of every anchor, so the result has both inner and outer loops. It takes linear
/// time.
std::vector<Loop> find_loops(std::span<const Work> calls);

}  // namespace graphbench::trace
