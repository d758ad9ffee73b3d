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
    /// The node's value over the group's median.
    std::optional<double> ratio;
    Rule rule = Rule::none;

    [[nodiscard]] std::string text() const { return with_rule(reason, rule); }
  };

  std::string file;
  std::string host;
  std::string gpu;
  /// An index into Fleet::groups. A node with no file has no group.
  std::optional<std::size_t> group;
  Status status = Status::healthy;
  /// Whether any of its times was set beside those of enough other nodes.
  bool has_been_compared = false;
  /// Worst first.
  std::vector<Problem> problems;
  /// For a node that is not healthy: how its set-up differs from that of most of its group.
  std::vector<Difference> differences;

  /// The node's status becomes `gravity`, unless it is already worse.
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
  /// The slowdown of a single node that would have been caught, in the group where that is hardest.
  Sensitivity sensitivity;
};

/// Which runs the folder should have.
struct FleetExpectations {
  /// Each entry is a host's name, or a file's name up to a ".", "-" or "_".
  std::vector<std::string> nodes;
  /// A run from before this time is stale. The default is a day before the newest run.
  std::optional<std::time_t> since;
};

Fleet judge_fleet(const std::vector<RunDigest>& runs, const Policy& policy,
                  const FleetExpectations& expected = {});

std::string_view status_name(Node::Status status);

/// The runs in one group. `runs` must be those that the fleet was judged from.
std::vector<const RunDigest*> runs_of_group(const Fleet& fleet, std::size_t group,
                                            const std::vector<RunDigest>& runs);

/// The verdict, the groups, and each node that is not healthy with its worst rows. A description
/// that `is_published` holds no whole command.
Description describe_fleet(const Fleet& fleet, bool is_published);
// Both show that description. The terminal adds a few figures, and the page adds charts.
std::string fleet_table(const Fleet& fleet, const std::vector<RunDigest>& runs = {},
                        std::size_t width = kLogWidth);
std::string fleet_page(const Fleet& fleet, const std::vector<RunDigest>& runs);
/// Every node, with every row that counts against it.
std::string fleet_json(const Fleet& fleet);

}  // namespace graphbench
