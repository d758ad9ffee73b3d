// The pages of `history` and `fleet`.
#include <utility>

#include "analysis/report/findings.h"
#include "analysis/report/page.h"
#include "analysis/trends/fleet.h"
#include "analysis/trends/history.h"
#include "analysis/trends/trend_charts.h"

namespace graphbench {
namespace {

std::string day_of(const RunDigest& digest) {
  const std::string date = digest.run.fact(kDateKey);
  return (date.empty() ? digest.name : date).substr(0, date.empty() ? 24 : 10);
}

}  // namespace

std::string history_page(const History& history) {
  RunList runs;
  ChartMarks marks;
  std::vector<report::HtmlRow> drivers = {report::text_row({"From", "File", "GPU and driver"})};
  std::string driver;
  for (const RunDigest& digest : history.runs) {
    const std::string title = report::run_title(digest.run);
    if (!title.empty() && std::exchange(driver, title) != title) {
      if (drivers.size() > 1) marks.drivers.insert(runs.size());
      drivers.push_back(report::text_row({day_of(digest), digest.name, title}));
    }
    runs.push_back(&digest);
  }
  for (const Change& change : history.changes) marks.rows[change.name].insert(change.to);
  if (!runs.empty())
    std::tie(marks.first, marks.last) = std::pair(day_of(*runs.front()), day_of(*runs.back()));
  report::Html body =
      report::section("Drivers", "Each is a dashed line in the charts.",
                      drivers.size() > 1 ? report::table(drivers, "lll") : report::Html());
  body += report::section(
      "Rows over time",
      "The median of each run, in the band of its interval. A solid upright line is a "
      "change. Each chart has its own scale, which does not begin at zero.",
      trend_charts(runs, marks));
  return report::verdict_page("history", driver, describe_history(history, true), body);
}

std::string fleet_page(const Fleet& fleet, const std::vector<RunDigest>& runs) {
  report::Html body;
  for (std::size_t group = 0; group < fleet.groups.size(); ++group) {
    const RunList members = runs_of_group(fleet, group, runs);
    if (members.empty()) continue;
    ChartMarks marks{.first = members.front()->name.substr(0, 28),
                     .last = members.back()->name.substr(0, 28)};
    for (const Node& node : fleet.nodes) {
      const auto place = std::ranges::find(members, node.file, &RunDigest::name);
      if (place == members.end()) continue;
      for (const Node::Problem& problem : node.problems)
        marks.rows[problem.name].insert(place - members.begin());
    }
    body += report::section(
        fleet.groups[group].hardware,
        "The median of each node, in the order of the files' names and in the band of its "
        "interval. An upright line is a node that stands out.",
        trend_charts(members, marks));
  }
  return report::verdict_page("fleet", counted(runs.size(), "file"), describe_fleet(fleet, true),
                              body);
}

}  // namespace graphbench
