#pragma once

#include <optional>

#include "analysis/trace/loops.h"
#include "analysis/trace/summary.h"

namespace graphbench::trace {

/// A loop whose passes are the program's steps.
struct StepLoop {
  Steps steps;
  std::uint64_t key = 0;
  double usual_time = 0;
};

/// Returns the last loop that takes at least a tenth as long as the longest. A program's start
/// comes first and may have long loops, while its ending has only short ones. `loops` must not be
/// empty.
template <typename AnyLoop, typename End>
const AnyLoop& main_loop(const std::vector<AnyLoop>& loops, End end) {
  const double longest = std::ranges::max_element(loops, {}, &AnyLoop::usual_time)->usual_time;
  return *std::ranges::max_element(loops, {}, [&](const AnyLoop& loop) {
    return std::pair(loop.usual_time >= 0.1 * longest, end(loop));
  });
}

/// Chooses the main loop and, among the loops nested with it, the one whose passes are the steps.
/// docs/programs.md has the rules. Returns nothing if the calls have no loop.
std::optional<StepLoop> find_step_loop(std::span<const Work> calls);

}  // namespace graphbench::trace
