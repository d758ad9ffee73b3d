#pragma once

#include "analysis/formats/rows.h"
#include "model/result.h"

namespace graphbench {

/// Writes a run as Google Benchmark JSON, one row a line. A growing run can be written again and
/// again at little cost, because only the series that gained samples are rendered anew.
class JsonWriter {
 public:
  explicit JsonWriter(RowStyle style) : style_(style) {}

  /// Between calls, the run may change only by gaining samples, or series at its end.
  std::string write(const Run& run);

 private:
  struct Rendered {
    std::size_t samples = 0;
    Gating gating = Gating::threshold;
    std::string text;
  };

  RowStyle style_;
  std::vector<Rendered> rendered_;
};

/// A quoted field that a spreadsheet shows as text, even if it begins like a formula.
std::string csv_text(std::string_view text);
/// Returns an empty field unless the value is finite.
std::string csv_number(std::optional<double> value);

/// Google Benchmark's CSV columns, then one for each counter.
std::string run_csv(const Run& run, const RowStyle& style);

/// Google Benchmark JSON with one plain row for each benchmark that has a time, for the dashboards
/// that read only `real_time` and take every row for a benchmark.
std::string medians_json(const Run& run);

}  // namespace graphbench
