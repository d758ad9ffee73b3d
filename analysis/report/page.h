#pragma once

#include "analysis/compare/comparison.h"

namespace graphbench::report {

struct Input {
  std::string name;
  Run run;
};

/// One page that needs no script, no network and no other file. Two inputs are compared as well.
std::string report_page(const std::vector<Input>& inputs, const CompareOptions& options);

}  // namespace graphbench::report
