#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analysis/compare/row_json.h"
#include "analysis/formats/json_output.h"
#include "analysis/trends/fleet.h"
#include "analysis/trends/trend_charts.h"
#include "support/display.h"

namespace graphbench {
namespace {

Description::Part node_part(const Node& node, bool is_published) {
  constexpr std::size_t kShownRows = 5;
  const std::string place =
      node.group ? fmt::format(" (host {}, group {}) {}", node.host.empty() ? "unknown" : node.host,
                               *node.group + 1, node.gpu)
                 : "";
  Description::Part part{fmt::format("{}: {}{}", status_name(node.status), node.file, place)};
  for (const Node::Problem& each :
       std::span(node.problems).first(std::min(node.problems.size(), kShownRows)))
    part.items.push_back(each.name.empty() ? each.reason : each.name + ": " + each.text());
  if (node.problems.size() > kShownRows)
    part.items.push_back(
        fmt::format("and {} more (--format=json lists them)", node.problems.size() - kShownRows));
  for (const Difference& each : is_published ? published(node.differences) : node.differences)
    part.items.push_back(
        fmt::format("its {} is '{}', and its group's is '{}'", each.key, each.next, each.base));
  return part;
}

}  // namespace

RunList runs_of_group(const Fleet& fleet, std::size_t group, const std::vector<RunDigest>& runs) {
  std::set<std::string_view> files;
  for (const Node& node : fleet.nodes) {
    if (node.group == group) files.insert(node.file);
  }
  RunList members;
  for (const RunDigest& digest : runs) {
    if (files.contains(digest.name)) members.push_back(&digest);
  }
  return members;
}

Description describe_fleet(const Fleet& fleet, bool is_published) {
  Description::Part groups{.table = {{"Group", "Hardware", "Files"}}, .alignment = "llr"};
  for (const Group& group : fleet.groups)
    groups.table.push_back(
        {std::to_string(groups.table.size()), group.hardware, std::to_string(group.nodes)});
  Description description{fleet.gate, fleet.reason, {}, fleet.warnings, {groups}};
  for (const Node& node : fleet.nodes) {
    if (node.status != Node::Status::healthy)
      description.parts.push_back(node_part(node, is_published));
  }
  return description;
}

std::string fleet_table(const Fleet& fleet, const std::vector<RunDigest>& runs, std::size_t width) {
  std::string medians;
  for (std::size_t group = 0; group < fleet.groups.size(); ++group) {
    const std::string figures = figures_table(runs_of_group(fleet, group, runs), false, width);
    if (!figures.empty())
      medians += fmt::format("\nThe medians of group {}\n{}", group + 1, figures);
  }
  return terminal_text(describe_fleet(fleet, false), false, width, medians);
}

std::string fleet_json(const Fleet& fleet) {
  const auto problem_json = [](const Node::Problem& each) {
    return OutputJson{{"name", each.name},
                      {"reason", each.reason},
                      {"rule", rule_json(each.rule)},
                      {"ratio", or_null(each.ratio)}};
  };
  const auto node_json = [&](const Node& node) {
    return OutputJson{{"file", node.file},
                      {"host", node.host},
                      {"gpu_uuid", node.gpu},
                      {"hardware", node.group ? fleet.groups[*node.group].hardware : ""},
                      {"verdict", status_name(node.status)},
                      {"benchmarks", list_of(node.problems, problem_json)},
                      {"differences", node.differences}};
  };
  const auto group_json = [](const Group& group) {
    return OutputJson{{"hardware", group.hardware}, {"nodes", group.nodes}};
  };
  return json_document({{"verdict", gate_name(fleet.gate)},
                        {"reason", fleet.reason},
                        {"warnings", fleet.warnings},
                        {"detectable", sensitivity_json<OutputJson>(fleet.sensitivity)},
                        {"detectable_ratios", fleet.sensitivity},
                        {"groups", list_of(fleet.groups, group_json)},
                        {"nodes", list_of(fleet.nodes, node_json)}});
}

}  // namespace graphbench
