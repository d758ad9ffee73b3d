#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "model/metric.h"
#include "model/name_filter.h"

namespace graphbench {

/// What a team has decided to tolerate.
class Policy {
 public:
  /// Throws UsageError with the file's name, the place and the cause.
  static Policy read(const std::filesystem::path& path);

  /// The ratio to `base_ns` that a slowdown must exceed: the row's own threshold, or the rules'.
  [[nodiscard]] double ratio_limit(const std::string& name, const Metric& metric,
                                   double base_ns) const;
  /// The reason given, if the row's failures are known.
  [[nodiscard]] std::optional<std::string> known_failure(const std::string& name) const;
  /// One for each pattern that matches none of the names, and so may be mistyped.
  [[nodiscard]] std::vector<std::string> unused_pattern_warnings(
      const std::vector<std::string>& names) const;

  struct Rule {
    NameFilter names;
    std::optional<double> percent;
    std::optional<double> microseconds;
    std::optional<std::string> known_failure;
  };

 private:
  std::vector<Rule> rules_;
};

}  // namespace graphbench
