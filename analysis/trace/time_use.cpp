#include "analysis/trace/time_use.h"

#include <algorithm>
#include <span>

namespace graphbench::trace {

void overlay(TimeUses& base, const TimeUses& over,
             const std::function<void(TimeUse&, const TimeUse&)>& change) {
  if (over.empty()) return;
  // Only the covered range is rebuilt, because a program that compiles may start thousands of short
  // processes, and each covers little of the base.
  const auto first = std::ranges::upper_bound(base, over.front().began, {}, &TimeUse::ended);
  const auto last =
      std::ranges::lower_bound(first, base.end(), over.back().ended, {}, &TimeUse::began);
  TimeUses result;
  const auto add = [&](TimeUse piece, Nanoseconds began, Nanoseconds ended) {
    if (began >= ended) return;
    piece.began = began;
    piece.ended = ended;
    TimeUse* before = result.empty() ? nullptr : &result.back();
    // Pieces that did not change join again, so that their number does not grow with each overlay.
    if (before != nullptr && before->ended == began && before->part == piece.part &&
        before->idleness == piece.idleness && before->detail == piece.detail &&
        before->line == piece.line && before->innermost == piece.innermost) {
      before->ended = ended;
    } else {
      result.push_back(piece);
    }
  };
  auto next = over.begin();
  for (const TimeUse& each : std::span(first, last)) {
    Nanoseconds done = each.began;
    for (; next != over.end() && next->began < each.ended; ++next) {
      if (next->ended <= done) continue;
      const Nanoseconds from = std::max(done, next->began);
      add(each, done, from);
      TimeUse changed = each;
      change(changed, *next);
      done = std::min(each.ended, next->ended);
      add(changed, from, done);
      if (next->ended > each.ended) break;
    }
    add(each, done, each.ended);
  }
  base.insert(base.erase(first, last), result.begin(), result.end());
}

TimeUses without_overlaps(TimeUses uses) {
  std::ranges::stable_sort(uses, {}, &TimeUse::began);
  Nanoseconds covered = 0;
  for (TimeUse& each : uses) {
    each.began = std::max(each.began, covered);
    covered = std::max(covered, each.ended);
  }
  std::erase_if(uses, [](const TimeUse& each) { return each.began >= each.ended; });
  return uses;
}

}  // namespace graphbench::trace
