#include "analysis/trends/fleet_presence.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/trends/history.h"

namespace graphbench {
namespace {

/// The names under which a run may be expected: its host's name and, for node1.0.json, "node1" and
/// "node1.0".
std::vector<std::string> names_of(const RunDigest& digest) {
  const std::string host = digest.run.fact(kHostNameKey);
  std::vector<std::string> names = {digest.name, host, host.substr(0, host.find('.'))};
  for (std::size_t end = 0; (end = digest.name.find_first_of(".-_", end + 1)) != std::string::npos;)
    names.push_back(digest.name.substr(0, end));
  return names;
}

void judge_ages(const std::vector<RunDigest>& runs, std::optional<std::time_t> since,
                std::vector<Node>& nodes) {
  constexpr std::time_t kDay = 24 * 3600;
  std::vector<std::optional<std::time_t>> dates;
  dates.reserve(runs.size());
  for (const RunDigest& digest : runs) dates.push_back(parse_date(digest.run.fact(kDateKey)));
  const auto newest = std::ranges::max_element(dates);
  if (newest == dates.end() || !*newest) return;
  const std::string why = since ? "before --since"
                                : fmt::format("over a day before that of {}; --since accepts it",
                                              runs[newest - dates.begin()].name);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!dates[index] || *dates[index] >= since.value_or(**newest - kDay)) continue;
    nodes[index].add_problem(
        Node::Status::not_judged,
        {"", fmt::format("stale: its run is of {}, {}", runs[index].run.fact(kDateKey), why)});
  }
}

}  // namespace

void judge_presence(const std::vector<RunDigest>& runs, const FleetExpectations& expected,
                    std::vector<Node>& nodes) {
  judge_ages(runs, expected.since, nodes);
  const std::set<std::string> wanted(expected.nodes.begin(), expected.nodes.end());
  std::set<std::string> absent = wanted;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = runs[index].run;
    if (!run.failed_attempt.empty())
      nodes[index].add_problem(Node::Status::failed, {"", "stale: " + run.failed_attempt});
    bool is_expected = false;
    for (const std::string& name : names_of(runs[index])) {
      absent.erase(name);
      is_expected |= wanted.contains(name);
    }
    if (is_expected && !run.is_complete())
      nodes[index].add_problem(Node::Status::failed, {"", "it left no complete result"});
  }
  for (const std::string& name : absent)
    nodes.emplace_back(Node{name})
        .add_problem(Node::Status::failed, {"", "missing: it was expected, and has no file"});
}

}  // namespace graphbench
