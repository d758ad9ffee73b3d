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
  /// The reason given, if the row may get worse.
  [[nodiscard]] std::optional<std::string> allowance(const std::string& name) const;
  /// For a count or memory: the most that passes, whatever the base has.
  [[nodiscard]] std::optional<double> ceiling(const std::string& name) const;

  /// Returns a warning for each pattern that matches no row, and so may be mistyped. Throws
  /// UsageError for a threshold or a ceiling that works on none of the rows that it matches.
  [[nodiscard]] std::vector<std::string> check_against(
      const std::map<std::string, Metric>& rows) const;

  struct Rule {
    NameFilter names;
    std::optional<double> percent;
    std::optional<double> microseconds;
    std::optional<double> ceiling;
    std::optional<std::string> known_failure;
    std::optional<std::string> allowance;
  };

 private:
  /// That of the last matching rule which has one.
  template <typename Value>
  [[nodiscard]] std::optional<Value> setting(const std::string& name,
                                             std::optional<Value> Rule::*which) const;

  std::vector<Rule> rules_;
};

}  // namespace graphbench
