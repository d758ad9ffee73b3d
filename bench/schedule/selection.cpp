#include "bench/schedule/selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/errors.h"

namespace graphbench::runner {
namespace {

using protocol::Row;

bool contains(const std::vector<std::string>& list, const std::string& item) {
  return std::ranges::find(list, item) != list.end();
}

bool state_is_chosen(const Row& row, const Selection& selection) {
  // The first run is always made. It warms the program's caches, and shows whether the program can
  // run under our profilers.
  if (row.isolation == protocol::Isolation::first_run) return true;
  if (selection.profilers.empty()) return row.default_state;
  return contains(selection.profilers, "all") || contains(selection.profilers, row.state) ||
         (row.state == kExternalProfiler &&
          contains(selection.profilers, std::string(kNoProfiler)));
}

void check_states(const std::vector<Row>& catalogue, const Selection& selection) {
  std::set<std::string> known = {"all"};
  for (const Row& row : catalogue) known.insert(row.state);
  const bool is_profiled = known.contains(std::string(kExternalProfiler));
  for (const std::string& state : selection.profilers) {
    if (known.contains(state) || (is_profiled && state == kNoProfiler)) continue;
    if (is_profiled)
      throw UsageError(fmt::format("--profilers: {} cannot be had under another profiler", state));
    throw UsageError(
        fmt::format("--profilers: {} has no state '{}'; choose from {}",
                    catalogue.front().metric.is_of_program() ? "a program" : "this worker", state,
                    fmt::join(known, ", ")));
  }
}

std::string explain_empty(const std::vector<Row>& catalogue, const Selection& selection) {
  if (std::ranges::none_of(catalogue,
                           [&](const Row& row) { return contains(row.suites, selection.suite); })) {
    return fmt::format("this worker has no benchmark in the {} suite", selection.suite);
  }
  const std::string problem =
      fmt::format("no selected benchmark matches the filter '{}'", selection.filter.pattern());
  for (const Row& row : catalogue) {
    if (!selection.filter.matches(row.name) || row.suites.empty()) continue;
    return fmt::format("{}; {} needs {}", problem, row.name,
                       contains(row.suites, selection.suite) ? "--profilers=" + row.state
                                                             : "--suite=" + row.suites.front());
  }
  return problem + "; --benchmark_list_tests shows the names";
}

}  // namespace

std::vector<Row> select_rows(const std::vector<Row>& catalogue, const Selection& selection) {
  check_states(catalogue, selection);
  std::vector<Row> chosen;
  std::ranges::copy_if(catalogue, std::back_inserter(chosen), [&](const Row& row) {
    return contains(row.suites, selection.suite) && state_is_chosen(row, selection) &&
           (row.metric.is_whole_program() || selection.filter.matches(row.name));
  });
  if (chosen.empty()) throw UsageError(explain_empty(catalogue, selection));
  return chosen;
}

}  // namespace graphbench::runner
