#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <functional>
#include "analysis/report/run_text.h"
#include "analysis/report/state_table.h"
#include "analysis/statistics/failure_rate.h"
#include "support/clock.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

std::string short_name(std::string_view name) {
  return std::string(name.substr(name.find('/') + 1));
}

std::string matrix(const StateTable& grid) {
  std::vector<Cells> rows = {{""}};
  rows.front().insert(rows.front().end(), grid.states.begin(), grid.states.end());
  for (const StateTable::Line& line : grid.lines) {
    Cells& row = rows.emplace_back(Cells{short_name(line.name)});
    for (const std::string_view state : grid.states) {
      const Series* series = line.find(state);
      row.push_back(series != nullptr ? rate_text(failure_rate(*series)) : "");
    }
  }
  return "\nLifecycle (trials, with the 95% interval of the failure rate)\n" +
         indented_table(rows, "l") +
         "  A case that never failed may still fail as often as its upper bound.\n";
}

/// A line for each measured row of the case.
std::string figures(const Run& run, std::string_view which, std::string_view title,
                    const Cells& heading, const std::function<Cells(const Series&)>& cells_of) {
  std::vector<Cells> rows = {heading};
  for (const Series& series : run.series) {
    if (series.metric.case_name != which || series.count(Outcome::measured) == 0) continue;
    Cells cells = cells_of(series);
    if (cells.empty()) continue;
    cells.insert(cells.begin(), short_name(series.name));
    rows.push_back(std::move(cells));
  }
  return rows.size() > 1 ? fmt::format("\n{}\n{}", title, indented_table(rows, "l")) : "";
}

Cells latency_cells(const Series& series) {
  const std::vector<double> tails = series.counter("p99_us");
  return {duration_text(*series.median_time()),
          tails.empty() ? "" : duration_text(median(tails) * kMicrosecond)};
}

Cells record_cells(const Series& series) {
  if (series.counter(kKernelRecords).empty()) return {};
  const auto total = [&](const std::string& counter) {
    const std::vector<double> values = series.counter(counter);
    return values.empty() ? "unknown"
                          : fmt::format("{:.0f}", std::reduce(values.begin(), values.end()));
  };
  return {total(std::string(kExpectedPrefix) + kKernelRecords), total(kKernelRecords),
          total(kApiRecords), total(kDroppedRecords)};
}

std::string advice(const Run& run, const Series& series) {
  const FailureRate rate = failure_rate(series);
  std::vector<std::string> lines;
  for (const auto& [how, count] : rate.by_phase_and_cause) {
    lines.push_back(fmt::format("{} in phase {}: {}", count, how.first, how.second));
  }
  const auto logged = std::ranges::find_if(
      series.samples, [](const Sample& each) { return !each.failure.xids.empty(); });
  if (logged != series.samples.end()) {
    for (const std::string& xid : split(trimmed(logged->failure.xids), '\n'))
      lines.push_back("kernel log: " + xid);
  }
  lines.push_back("reproduce: " + reproducing_command(run, series));
  if (const std::string workaround = known_workaround(series.metric); !workaround.empty()) {
    lines.push_back("workaround: " + workaround);
  }
  std::string text = fmt::format("\n{}: {}\n", printable(series.name), rate_text(rate));
  for (const std::string& line : lines) text += "  " + printable(line) + "\n";
  return text;
}

}  // namespace

std::string lifecycle_text(const Run& run) {
  const StateTable grid = make_state_table(run, {Stage::lifecycle});
  if (grid.lines.empty()) return "";
  return matrix(grid) +
         figures(run, "Lifecycle/SharedGpu", "Launch and synchronize on a shared GPU",
                 {"", "median", "p99"}, latency_cells) +
         figures(run, "Lifecycle/EventFlood", "Records in a flood (all trials that survived)",
                 {"", "kernels run", "kernel records", "API records", "dropped"}, record_cells);
}

std::string lifecycle_verdict(const Run& run) {
  std::vector<std::string> failing;
  std::size_t tried = 0;
  std::size_t fewest = SIZE_MAX;
  for (const Series& series : run.series) {
    const std::size_t failed = series.count(Outcome::failed);
    const std::size_t trials = failed + series.count(Outcome::measured);
    if (series.metric.stage != Stage::lifecycle || trials == 0) continue;
    ++tried;
    fewest = std::min(fewest, trials);
    if (failed > 0) failing.push_back(printable(short_name(series.name)));
  }
  if (tried == 0) return "";
  if (!failing.empty())
    return fmt::format("Lifecycle: {} of {} failed here: {}.", failing.size(),
                       counted(tried, "case"), first_few(failing));
  return fmt::format(
      "Lifecycle: none of {} failed, in at least {} each. A rare failure needs --soak to show.",
      counted(tried, "case"), counted(fewest, "trial"));
}

std::string lifecycle_advice(const Run& run) {
  std::string text;
  for (const Series& series : run.series) {
    if (series.metric.stage == Stage::lifecycle && series.count(Outcome::failed) > 0)
      text += advice(run, series);
  }
  return text;
}

}  // namespace graphbench
