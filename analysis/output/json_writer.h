#pragma once

#include "analysis/output/rows.h"

namespace graphbench {

/// Writes a run as Google Benchmark JSON, one row a line. A growing run can be written again and
/// again at little cost, because only the series that gained samples are rendered anew.
class JsonWriter {
 public:
  explicit JsonWriter(RowStyle style) : style_(style) {}

  /// Between calls, the run may only gain series at its end, and samples.
  std::string write(const Run& run);

 private:
  struct Rendered {
    std::size_t samples = 0;
    std::string text;
  };

  RowStyle style_;
  std::vector<Rendered> rendered_;
};

}  // namespace graphbench
