#include "bench/runner/extra_rounds.h"

#include "analysis/compare/looks.h"

namespace graphbench::runner {

void run_extra_rounds(Campaign& campaign, int first_look, Nanoseconds budget,
                      const std::function<Comparison()>& compare_sides) {
  const Nanoseconds deadline = monotonic_now() + budget;
  Nanoseconds last_round = 0;
  std::set<std::string> unsettled;
  auto rounds = static_cast<std::size_t>(first_look);
  for (int look = 1; look < kMostLooks; ++look) {
    unsettled = still_unsettled(compare_sides(), look == 1 ? nullptr : &unsettled);
    for (; rounds < rounds_by_look(first_look, look); ++rounds) {
      const Nanoseconds begin = monotonic_now();
      if (unsettled.empty() || campaign.stop() || begin + last_round >= deadline) return;
      campaign.run_extra_round(unsettled);
      last_round = monotonic_now() - begin;
    }
  }
}

}  // namespace graphbench::runner
