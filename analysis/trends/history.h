#pragma once

#include "analysis/compare/differences.h"
#include "analysis/compare/policy.h"
#include "analysis/compare/verdict.h"
#include "analysis/trends/digest.h"

namespace graphbench {

/// Something that happened to one row.
struct Change {
  enum class Kind { step, creep, stall, failure, absence };
  std::string name;
  Kind kind = Kind::step;
  Judgement judgement;
  /// The last run before it, and the first run after it.
  std::size_t from = 0;
  std::size_t to = 0;
  // For a change in time.
  std::optional<double> before_ns;
  std::optional<double> after_ns;
  /// What differs in the context of those two runs.
  std::vector<Difference> differences;
};

struct History {
  Gate gate = Gate::pass;
  std::string reason;
  /// Oldest first.
  std::vector<RunDigest> runs;
  /// Worst first.
  std::vector<Change> changes;
};

/// Orders the runs by date, or keeps their order if one has none. A slowdown counts against the
/// history only while it lasts to the latest run.
History judge_history(std::vector<RunDigest> runs, const Policy& policy);

std::string_view kind_name(Change::Kind kind);

}  // namespace graphbench
