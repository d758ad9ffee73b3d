// The pages of `history` and `fleet`.
#include "analysis/report/findings.h"
#include "analysis/report/page.h"
#include "analysis/trends/fleet.h"
#include "analysis/trends/history.h"
#include "analysis/trends/trend_charts.h"

namespace graphbench {
namespace {

/// The first of many, since a history may have a change in every row.
report::Html short_table(const std::vector<Cells>& rows, std::string_view alignment) {
  constexpr std::size_t kMostRows = 200;
  std::vector<report::HtmlRow> shown;
  for (std::size_t index = 0; index < std::min(rows.size(), kMostRows + 1); ++index)
    shown.push_back(report::text_row(rows[index]));
  if (rows.size() < 2) return {};
  return report::html(
      "{}{}", report::table(shown, alignment),
      rows.size() > shown.size() ? fmt::format("And {} more.", rows.size() - shown.size()) : "");
}

std::string day_of(const RunDigest& digest) {
  const std::string date = digest.run.fact(kDateKey);
  return (date.empty() ? digest.name : date).substr(0, date.empty() ? 24 : 10);
}

}  // namespace

std::string history_page(const History& history) {
  RunList runs;
  ChartMarks marks;
  std::vector<Cells> drivers = {{"From", "File", "GPU and driver"}};
  for (const RunDigest& digest : history.runs) {
    const std::string title = report::run_title(digest.run);
    if (!title.empty() && (drivers.size() == 1 || title != drivers.back().back())) {
      if (drivers.size() > 1) marks.drivers.insert(runs.size());
      drivers.push_back({day_of(digest), digest.name, title});
    }
    runs.push_back(&digest);
  }
  std::vector<Cells> changes = {{"Verdict", "Benchmark", "First in", "Reason"}};
  for (const Change& change : history.changes) {
    marks.rows[change.name].insert(change.to);
    changes.push_back({std::string(verdict_name(change.judgement.verdict)), change.name,
                       history.runs[change.to].name, change.judgement.text()});
  }
  if (!runs.empty())
    std::tie(marks.first, marks.last) = std::pair(day_of(*runs.front()), day_of(*runs.back()));
  report::Html body = report::verdict_heading(
      "graphbench history", runs.empty() ? "" : report::run_title(runs.back()->run), history.gate,
      history.reason, history.warnings);
  body += report::section("Changes", "The worst first.", short_table(changes, "llll"));
  body += report::section("Drivers", "Each is a dashed line in the charts.",
                          short_table(drivers, "lll"));
  body += report::section(
      "Rows over time",
      "The median of each run, in the band of its interval. A solid upright line is a "
      "change. Each chart has its own scale, which does not begin at zero.",
      trend_charts(runs, marks));
  return report::whole_page("history", body);
}

std::string fleet_page(const Fleet& fleet, const std::vector<RunDigest>& runs) {
  report::Html body = report::verdict_heading("graphbench fleet", counted(runs.size(), "file"),
                                              fleet.gate, fleet.reason, fleet.warnings);
  std::vector<Cells> problems = {{"Verdict", "File", "Benchmark", "Reason"}};
  for (const Node& node : fleet.nodes) {
    if (node.status == Node::Status::healthy || node.problems.empty()) continue;
    problems.push_back({std::string(status_name(node.status)), node.file,
                        node.problems.front().name, node.problems.front().text()});
  }
  body += report::section("Nodes that are not healthy", "Each with its worst row.",
                          short_table(problems, "llll"));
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
  return report::whole_page("fleet", body);
}

}  // namespace graphbench
