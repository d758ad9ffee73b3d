#include "analysis/trace/step_bounds.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "support/descriptive.h"

namespace graphbench::trace {
namespace {

Nanoseconds end_of_work_up_to(Calls calls, std::size_t last) {
  Nanoseconds end = calls[last].ended;
  for (; !calls[last].waits() && last + 1 < calls.size() && !calls[last + 1].computes(); ++last)
    end = calls[last + 1].end_of_work(end);
  return end;
}

/// Returns the key of the call that ends a step, chosen among the anchors that recur about as often
/// as the loop's own. The best is followed by a wait, and then by the work with which the first
/// step began. In a tie, one that no step lacks wins, and then the one before the longest pause.
std::uint64_t closing_key(Calls calls, const Nest& nest, const Loop& loop, const Steps& steps) {
  const auto first = std::ranges::find_if(
      calls, [&](const Work& call) { return call.computes() && call.began >= steps.began; });
  std::tuple<double, bool, double> best(-1, false, 0);
  std::uint64_t key = loop.key;
  for (const Loop* other : nest) {
    if (std::abs(static_cast<double>(other->passes()) / static_cast<double>(loop.passes()) - 1) >
        0.25)
      continue;
    std::vector<double> signs;
    std::vector<double> pauses;
    for (const std::uint32_t anchor : other->anchors) {
      const auto next =
          std::find_if(calls.begin() + anchor + 1, calls.end(), std::mem_fn(&Work::computes));
      if (next == calls.end() || first == calls.end()) break;
      const bool waits = std::any_of(calls.begin() + anchor, next, std::mem_fn(&Work::waits));
      signs.push_back(static_cast<int>(waits) + static_cast<int>(waits && next->key == first->key));
      pauses.push_back(static_cast<double>(next->began - calls[anchor].ended));
    }
    if (signs.empty()) continue;
    const std::tuple rank(median(signs), other->passes() + 2 >= loop.passes(), median(pauses));
    if (rank > best) {
      best = rank;
      key = other->key;
    }
  }
  return key;
}

std::vector<Nanoseconds> step_starts(Calls calls, const Steps& steps, std::uint64_t closing) {
  std::vector<Nanoseconds> starts = {steps.began};
  bool has_computed = false;
  bool is_closed = false;
  for (const Work& call : calls) {
    if (call.began < steps.began || call.began >= steps.ended) continue;
    if (call.computes() && std::exchange(is_closed, false)) starts.push_back(call.began);
    has_computed |= call.computes();
    is_closed |= has_computed && call.key == closing;
  }
  // The phase may begin with the last few calls of a pass that is no step.
  if (starts.size() > steps.count) starts.erase(starts.begin() + 1);
  return starts;
}

/// The anchor may be anywhere in a step, so the steps extend past the first and the last anchor for
/// as long as the calls there repeat the nearest pass. Calls that make no whole step are cut from
/// whichever end leaves the shorter steady phase.
Steps whole_steps(Calls calls, const Loop& loop) {
  const std::size_t first = loop.first() + 1;
  const std::size_t last = loop.last();
  const std::size_t first_size = std::max<std::size_t>(loop.anchors[1] - loop.first(), 1);
  const std::size_t last_size = std::max<std::size_t>(last - loop.anchors[loop.passes() - 1], 1);
  const Nanoseconds length = calls[last].ended - calls[loop.first()].ended;
  std::size_t before = 0;
  while (before < std::min(first, 2 * first_size - 1) &&
         calls[first - before - 1].key == calls[first - before - 1 + first_size].key &&
         !calls[first - before - 1].loads && !calls[first - before].follows_load &&
         calls[first - before].began - calls[first - before - 1].ended < length)
    ++before;
  std::size_t after = 0;
  while (after < last_size && last + after + 1 < calls.size() &&
         calls[last + after + 1].key == calls[last + after + 1 - last_size].key)
    ++after;

  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): both sizes are at least 1
  const std::size_t more = (before + after * first_size / last_size) / first_size;
  Steps best{0, std::numeric_limits<Nanoseconds>::max(), loop.passes() + more};
  for (std::size_t back = 0; back <= std::min(before, more * first_size); ++back) {
    const std::size_t on = (more * first_size - back) * last_size / first_size;
    if (on > after) continue;
    const Steps steps{calls[first - back].began, end_of_work_up_to(calls, last + on), best.count};
    if (steps.ended - steps.began <= best.ended - best.began) best = steps;
  }
  return best;
}

}  // namespace

Steps bound_steps(Calls calls, const Nest& nest, const Loop& loop) {
  Steps steps = whole_steps(calls, loop);
  steps.starts = step_starts(calls, steps, closing_key(calls, nest, loop, steps));
  return steps;
}

}  // namespace graphbench::trace
