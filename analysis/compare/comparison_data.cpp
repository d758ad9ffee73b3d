#include <fmt/format.h>

#include <cmath>

#include "analysis/compare/comparison_output.h"
#include "analysis/formats/json_output.h"
#include "analysis/formats/run_writers.h"
#include "support/display.h"

namespace graphbench {
namespace {

std::string csv_number(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::to_string(*value) : "";
}

class JunitSuite {
 public:
  void add(std::string_view name, Gate gate, bool is_skipped, std::string_view message) {
    std::string element = is_skipped ? "skipped" : "";
    if (gate != Gate::pass) element = gate == Gate::fail ? "failure" : "error";
    ++tests_;
    ++counts_[element];
    cases_ += fmt::format(R"(    <testcase classname="graphbench" name="{}">)", markup_text(name));
    cases_ += element.empty() ? fmt::format("<system-out>{}</system-out>", markup_text(message))
                              : fmt::format(R"(<{} message="{}"/>)", element, markup_text(message));
    cases_ += "</testcase>\n";
  }

  std::string finish(const std::string& notes) {
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="graphbench" tests="{}" failures="{}" errors="{}" skipped="{}">
{}    <system-out>{}</system-out>
  </testsuite>
</testsuites>
)",
                       tests_, counts_["failure"], counts_["error"], counts_["skipped"], cases_,
                       notes);
  }

 private:
  int tests_ = 0;
  std::map<std::string, int> counts_;
  std::string cases_;
};

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  OutputJson rows = OutputJson::array();
  for (const RowComparison& row : comparison.rows) {
    const bool has_interval = row.interval && std::isfinite(row.interval->back());
    rows.push_back({{"name", row.name},
                    {"verdict", verdict_name(row.judgement.verdict)},
                    {"reason", row.judgement.reason},
                    {"ratio", or_null(row.ratio)},
                    {"interval", has_interval ? OutputJson(*row.interval) : OutputJson()},
                    {"gate", gate_name(row.judgement.gate)},
                    {"base_median_ns", or_null(row.base_ns)},
                    {"new_median_ns", or_null(row.new_ns)},
                    {"rounds_to_settle", or_null(row.rounds_to_settle)},
                    {"host_ratio", or_null(row.host_ratio)},
                    {"detectable_ratio", or_null(row.detectable)}});
  }
  const OutputJson json = {{"verdict", gate_name(comparison.gate)},
                           {"reason", comparison.reason},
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
                    csv_number(bounds[0]), csv_number(bounds[1]), csv_text(row.judgement.reason));
  }
  return text;
}

std::string comparison_junit(const Comparison& comparison) {
  JunitSuite suite;
  suite.add("whole comparison", comparison.gate, false, comparison.reason);
  for (const RowComparison& row : comparison.rows) {
    const Judgement& judgement = row.judgement;
    const bool is_skipped = row.has_failures || judgement.verdict == Verdict::skipped ||
                            judgement.verdict == Verdict::inconclusive;
    suite.add(row.name, judgement.gate, is_skipped,
              fmt::format("{}: {}", verdict_name(judgement.verdict), judgement.reason));
  }
  std::string notes;
  for (const Difference& each : comparison.differences) {
    notes += markup_text(difference_text(each)) + "\n";
  }
  for (const std::string& warning : comparison.warnings) notes += markup_text(warning) + "\n";
  return suite.finish(notes);
}

}  // namespace graphbench
