#pragma once

#include <ctime>
#include <optional>
#include <string>

#include "analysis/compare/description.h"
#include "analysis/compare/differences.h"
#include "analysis/compare/policy.h"
#include "analysis/compare/sensitivity.h"
#include "analysis/compare/verdict.h"
#include "analysis/trends/digest.h"
#include "support/display.h"

namespace graphbench {

/// Something that happened to one row.
struct Change {
  enum class Kind { step, creep, stall, failure, absence };
  std::string name;
  Unit unit = Unit::time;
  Kind kind = Kind::step;
  Judgement judgement;
  /// The indices of the last run before the change, and of the first run after it.
  std::size_t from = 0;
  std::size_t to = 0;
  // Set only if the row's value changed.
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
  /// What was not compared.
  std::vector<std::string> warnings;
  /// The slowdown that would have been caught if it began with the latest run.
  Sensitivity sensitivity;
};

/// Orders the runs by date, or keeps their order if one has none. A slowdown counts against the
/// history only while it lasts to the latest run.
History judge_history(std::vector<RunDigest> runs, const Policy& policy);

std::string_view kind_name(Change::Kind kind);

/// Reads a date as any version of Google Benchmark writes it, or a day alone. A date with no offset
/// is taken as UTC. Returns nothing for any other text.
std::optional<std::time_t> parse_date(const std::string& text);

/// The verdict, the changes of set-up, and the rows' changes by when they came. A description that
/// `is_published` holds no whole command.
Description describe_history(const History& history, bool is_published);
// Both show that description. The terminal adds a few figures, and the page adds charts.
std::string history_table(const History& history, std::size_t width = kLogWidth);
std::string history_page(const History& history);
std::string history_json(const History& history);

}  // namespace graphbench
