#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/comparison_output.h"
#include "analysis/compare/junit_suite.h"
#include "analysis/compare/row_json.h"
#include "analysis/formats/run_writers.h"
#include "support/display.h"

namespace graphbench {

OutputJson rule_json(Rule rule) {
  return rule == Rule::none ? OutputJson() : OutputJson(info_of(rule).name);
}

OutputJson judged_row_json(const RowComparison& row) {
  const bool has_interval = row.interval && std::isfinite(row.interval->back());
  return {{"verdict", verdict_name(row.judgement.verdict)},
          {"reason", row.judgement.reason},
          {"rule", rule_json(row.judgement.rule)},
          {"ratio", or_null(row.ratio)},
          {"interval", has_interval ? OutputJson(*row.interval) : OutputJson()},
          {"gate", gate_name(row.judgement.gate)},
          {"base_median_ns", or_null(row.base_ns)},
          {"new_median_ns", or_null(row.new_ns)},
          {"rounds_to_settle", or_null(row.rounds_to_settle)},
          {"host_ratio", or_null(row.host_ratio)},
          {"detectable_ratio", or_null(row.detectable)}};
}

std::string comparison_json(const Comparison& comparison) {
  OutputJson rows = OutputJson::array();
  for (const RowComparison& row : comparison.rows) {
    rows.push_back({{"name", row.name}});
    rows.back().update(judged_row_json(row));
  }
  const OutputJson json = {
      {"verdict", gate_name(comparison.gate)},
      {"reason", comparison.reason},
      {"command", comparison.command.empty() ? OutputJson() : OutputJson(comparison.command)},
      {"causes", comparison.causes},
      {"detectable", sensitivity_json<OutputJson>(comparison.sensitivity())},
      {"differences", comparison.differences},
      {"warnings", comparison.warnings},
      {"benchmarks", std::move(rows)}};
  return json_document(json);
}

std::string comparison_csv(const Comparison& comparison) {
  std::string text = "name,verdict,gate,base_median_ns,new_median_ns,ratio,low,high,reason\n";
  for (const RowComparison& row : comparison.rows) {
    const auto bounds = row.interval.value_or(std::array{std::nan(""), std::nan("")});
    text +=
        fmt::format("{},{},{},{},{},{},{},{},{}\n", csv_text(row.name),
                    verdict_name(row.judgement.verdict), gate_name(row.judgement.gate),
                    csv_number(row.base_ns), csv_number(row.new_ns), csv_number(row.ratio),
                    csv_number(bounds[0]), csv_number(bounds[1]), csv_text(row.judgement.text()));
  }
  return text;
}

std::string comparison_junit(const Comparison& comparison) {
  JunitSuite suite;
  suite.add("whole comparison", comparison.gate, false, comparison.reason_with_cause());
  for (const RowComparison& row : comparison.rows) {
    const Judgement& judgement = row.judgement;
    const bool is_skipped = row.has_failures || judgement.verdict == Verdict::skipped ||
                            judgement.verdict == Verdict::inconclusive;
    suite.add(row.name, judgement.gate, is_skipped,
              fmt::format("{}: {}", verdict_name(judgement.verdict), judgement.text()));
  }
  std::vector<std::string> notes;
  std::ranges::transform(published(comparison.differences), std::back_inserter(notes),
                         difference_text);
  notes.insert(notes.end(), comparison.warnings.begin(), comparison.warnings.end());
  return suite.finish(notes);
}

}  // namespace graphbench
