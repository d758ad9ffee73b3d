#pragma once

#include "bench/schedule/variant.h"

namespace graphbench::runner {

/// Decides which jobs two variants run in turns, and runs them. In *turns*, both workers are alive
/// and time their slices alternately, so that a change in the host's speed hits both. The workers'
/// side of this is protocol::Turns, and analysis sees only the kPairCounter of the samples.
class TurnTaking {
 public:
  /// One job, for a process of each side. The first side has the first turn.
  struct Pair {
    std::array<Variant*, 2> sides{};
    Job job;
  };

  struct Results {
    std::array<JobResult, 2> of_sides;
    /// A side that found no room beside its partner has no result, and must run the job alone.
    std::array<bool, 2> needs_room{};
    /// For the user, if this pair is the reason that no later round takes turns.
    std::string note;
  };

  explicit TurnTaking(bool is_wanted) : is_on_(is_wanted) {}

  /// `rows` has each variant's rows for the round. If just two variants have any, this takes out
  /// those that both can measure in turns, and returns their jobs.
  std::vector<Pair> plan(std::vector<Variant>& variants,
                         std::vector<std::vector<protocol::Row>>& rows, int round) const;
  Results run(const Pair& pair, int round, const Supervision& supervision);

 private:
  bool is_on_;
};

}  // namespace graphbench::runner
