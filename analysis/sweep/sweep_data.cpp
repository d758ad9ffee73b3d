#include <fmt/format.h>

#include "analysis/compare/junit_suite.h"
#include "analysis/compare/row_json.h"
#include "analysis/formats/run_writers.h"
#include "analysis/sweep/row_grid.h"
#include "analysis/sweep/sweep_output.h"

namespace graphbench::sweep {
namespace {

OutputJson cell_json(const GridCell& cell) {
  if (cell.series == nullptr && cell.comparison == nullptr) return nullptr;
  const Series& series = cell.series != nullptr ? *cell.series : Series();
  OutputJson json = {{"median_ns", or_null(series.median_time())},
                     {"measured", series.count(Outcome::measured)},
                     {"failed", series.count(Outcome::failed)}};
  if (cell.comparison != nullptr) json.update(judged_row_json(*cell.comparison));
  return json;
}

}  // namespace

std::string sweep_json(const Result& result) {
  const auto flags_of = [&](std::optional<std::size_t> setup) {
    return setup ? OutputJson(result.setups[*setup].flags) : OutputJson();
  };
  const auto setup_json = [](const SetupResult& setup) {
    return OutputJson{{"flags", setup.flags},
                      {"verdict", verdict_name(setup.verdict)},
                      {"reason", setup.reason},
                      {"file", setup.file.empty() ? OutputJson() : OutputJson(setup.file)}};
  };
  const auto boundary_json = [&](const Boundary& boundary) {
    return OutputJson{{"kind", boundary.is_fix ? "fix" : "break"},
                      {"before", flags_of(boundary.before)},
                      {"after", flags_of(boundary.after)},
                      {"rows", boundary.rows},
                      {"evidence", boundary.evidence}};
  };
  const auto row_json = [](const GridRow& row) {
    return OutputJson{{"name", row.name}, {"setups", list_of(row.cells, cell_json)}};
  };
  return json_document({{"verdict", gate_name(result.gate)},
                        {"reason", result.reason},
                        {"first_bad", flags_of(result.first_bad)},
                        {"first_fixed", flags_of(result.first_fixed)},
                        {"monotonic", result.is_monotonic},
                        {"warnings", result.warnings},
                        {"setups", list_of(result.setups, setup_json)},
                        {"boundaries", list_of(result.boundaries, boundary_json)},
                        {"benchmarks", list_of(row_grid(result), row_json)}});
}

std::string sweep_csv(const Result& result) {
  std::string text = "name,flags,verdict,median_ns,ratio,measured,failed\n";
  for (const GridRow& row : row_grid(result)) {
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      const auto [found, compared] = row.cells[index];
      if (found == nullptr && compared == nullptr) continue;
      const Series& series = found != nullptr ? *found : Series();
      text += fmt::format(
          "{},{},{},{},{},{},{}\n", csv_text(row.name), csv_text(result.setups[index].flags),
          compared != nullptr ? verdict_name(compared->judgement.verdict) : "",
          csv_number(series.median_time()), compared != nullptr ? csv_number(compared->ratio) : "",
          series.count(Outcome::measured), series.count(Outcome::failed));
    }
  }
  return text;
}

std::string sweep_junit(const Result& result) {
  JunitSuite suite;
  suite.add("whole sweep", result.gate, false, result.reason);
  for (const SetupResult& setup : result.setups) {
    Gate gate = setup.verdict == SetupVerdict::cannot_judge ? Gate::cannot_judge : Gate::pass;
    if (setup.verdict == SetupVerdict::fail) gate = Gate::fail;
    // No case is worse than the whole sweep, because the set-ups before a fix do not fail it.
    suite.add(setup.name(), std::max(gate, result.gate),
              setup.verdict != SetupVerdict::base && setup.verdict != SetupVerdict::pass,
              fmt::format("{}: {}", verdict_name(setup.verdict), setup.reason));
  }
  return suite.finish(result.warnings);
}

}  // namespace graphbench::sweep
