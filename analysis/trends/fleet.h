#pragma once

#include <ctime>

#include "analysis/compare/description.h"
#include "analysis/compare/differences.h"
#include "analysis/compare/policy.h"
#include "analysis/compare/sensitivity.h"
#include "analysis/compare/verdict.h"
#include "analysis/trends/digest.h"
#include "support/display.h"

namespace graphbench {

/// One file of a fleet, or one that should be there.
struct Node {
  /// Worst first.
  enum class Status { failed, outlier, not_judged, healthy };
  struct Problem {
    /// A row's name, or empty if it is about the whole run.
    std::string name;
    std::string reason;
    /// To the group's median.
    std::optional<double> ratio;
    Rule rule = Rule::none;

    [[nodiscard]] std::string text() const { return with_rule(reason, rule); }
  };

  std::string file;
  std::string host;
  std::string gpu;
  /// A node that has no file is in none.
  std::optional<std::size_t> group;
  Status status = Status::healthy;
  /// Worst first.
  std::vector<Problem> problems;
  /// For a node that is not healthy: where its set-up is not that of most of its group.
  std::vector<Difference> differences;

  /// Its status becomes the worse of the two.
  void add_problem(Status gravity, Problem problem) {
    status = std::min(status, gravity);
    problems.push_back(std::move(problem));
  }
};

struct Group {
  /// The GPU and CPU that its nodes share.
  std::string hardware;
  std::size_t nodes = 0;
};

struct Fleet {
  Gate gate = Gate::pass;
  std::string reason;
  std::vector<Group> groups;
  /// Worst first.
  std::vector<Node> nodes;
  /// What was not compared.
  std::vector<std::string> warnings;
  /// For one slow node, in the group where it would be hardest to see.
  Sensitivity sensitivity;
};

/// Which runs the folder should have.
struct FleetExpectations {
  /// Each is a host's name, or a file's up to a ".", "-" or "_".
  std::vector<std::string> nodes;
  /// An earlier run is stale. The default is a day before the newest run.
  std::optional<std::time_t> since;
};

Fleet judge_fleet(const std::vector<RunDigest>& runs, const Policy& policy,
                  const FleetExpectations& expected = {});

std::string_view status_name(Node::Status status);

/// Those of the `runs` that the fleet was judged from.
std::vector<const RunDigest*> runs_of_group(const Fleet& fleet, std::size_t group,
                                            const std::vector<RunDigest>& runs);

/// The verdict, the groups, and each node that is not healthy with its worst rows. A description
/// that `is_published` holds no whole command.
Description describe_fleet(const Fleet& fleet, bool is_published);
// The terminal adds a few figures to that, and the page adds charts.
std::string fleet_table(const Fleet& fleet, const std::vector<RunDigest>& runs = {},
                        std::size_t width = kLogWidth);
std::string fleet_page(const Fleet& fleet, const std::vector<RunDigest>& runs);
/// Every node, with every row that counts against it.
std::string fleet_json(const Fleet& fleet);

}  // namespace graphbench
