#include "bench/schedule/turn_taking.h"

#include <utility>

namespace graphbench::runner {

std::vector<TurnTaking::Pair> TurnTaking::plan(std::vector<Variant>& variants,
                                               std::vector<std::vector<protocol::Row>>& rows,
                                               int round) const {
  std::vector<std::size_t> busy;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!rows[index].empty()) busy.push_back(index);
  }
  if (!is_on_ || busy.size() != 2) return {};
  std::vector<protocol::Row> shared;
  std::erase_if(rows[busy[0]], [&](const protocol::Row& row) {
    const bool is_shared = row.takes_turns && std::erase(rows[busy[1]], row) > 0;
    if (is_shared) shared.push_back(row);
    return is_shared;
  });
  std::vector<Pair> pairs;
  // The side that goes first alternates, so that going first favours neither.
  for (Job& job : make_jobs(shared))
    pairs.push_back({{&variants[busy[round % 2]], &variants[busy[1 - round % 2]]}, std::move(job)});
  return pairs;
}

TurnTaking::Results TurnTaking::run(const Pair& pair, int round, const Supervision& supervision) {
  Results results{
      pair.sides[0]->target->run_in_turns(pair.job, *pair.sides[1]->target, supervision)};
  const auto stop = [&](const std::string& what_happened) {
    if (std::exchange(is_on_, false))
      results.note =
          "the sides run one after the other, because with both on the GPU one " + what_happened;
  };
  for (std::size_t side = 0; side < 2; ++side) {
    JobResult& result = results.of_sides.at(side);
    // Two starts at once are slower than one, so turns end before their slow starts can cut the run
    // short.
    if (result.startup_time() > kSlowStart) stop("started slowly");
    // If sharing was not the cause, the failure will come again when the side runs alone.
    results.needs_room.at(side) = result.has_failed() && result.failure->is_lack_of_room();
    if (results.needs_room.at(side)) stop(result.failure->message());
    for (auto& [name, sample] : result.samples) {
      if (sample.outcome == Outcome::measured) sample.counters[kPairCounter] = round;
    }
  }
  return results;
}

}  // namespace graphbench::runner
