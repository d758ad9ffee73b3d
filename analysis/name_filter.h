#pragma once

#include <regex.h>

#include <memory>
#include <string>

namespace graphbench {

/// Selects names as --benchmark_filter does: a POSIX extended expression found anywhere in the
/// name, inverted by a leading "-". "all" and the empty text select everything.
class NameFilter {
 public:
  NameFilter() = default;
  /// Throws UsageError for a malformed expression.
  explicit NameFilter(std::string pattern);

  [[nodiscard]] bool matches(const std::string& name) const;
  [[nodiscard]] const std::string& pattern() const { return pattern_; }

 private:
  std::string pattern_;
  // Not std::regex, which overflows the stack on long names.
  std::shared_ptr<regex_t> compiled_;
};

}  // namespace graphbench
