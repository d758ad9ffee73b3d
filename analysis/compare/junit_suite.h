#pragma once

#include <map>
#include <vector>

#include "analysis/compare/verdict.h"

namespace graphbench {

/// Writes JUnit XML, which CI systems show as tests.
class JunitSuite {
 public:
  /// `is_skipped` has an effect only if the gate is `pass`.
  void add(std::string_view name, Gate gate, bool is_skipped, std::string_view message);
  std::string finish(const std::vector<std::string>& notes);

 private:
  int tests_ = 0;
  std::map<std::string, int> counts_;
  std::string cases_;
};

}  // namespace graphbench
