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
    /// Set for a side that failed because the GPU had no room for both workers. It has no result,
    /// and must run the job alone.
    std::array<bool, 2> needs_room{};
    /// A note for the user, set if this pair has turned turn-taking off for later rounds.
    std::string note;
  };

  explicit TurnTaking(bool is_wanted) : is_on_(is_wanted) {}

  /// `rows` has each variant's rows for the round. If exactly two variants have any, this removes
  /// the rows that both can measure in turns, and returns their jobs.
  std::vector<Pair> plan(std::vector<Variant>& variants,
                         std::vector<std::vector<protocol::Row>>& rows, int round) const;
  Results run(const Pair& pair, int round, const Supervision& supervision);

 private:
  bool is_on_;
};

}  // namespace graphbench::runner
