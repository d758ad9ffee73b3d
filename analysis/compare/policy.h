#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "analysis/compare/verdict.h"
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
  /// If the policy lists the row's failures as known, returns the reason that it gives.
  [[nodiscard]] std::optional<std::string> known_failure(const std::string& name) const;
  /// Returns a pass, with the policy's reason, if the policy allows the row to get worse in this
  /// way. Otherwise returns `judgement`.
  [[nodiscard]] Judgement relaxed(const std::string& name, Judgement judgement) const;
  /// For a count or memory: the most that passes, whatever the base has.
  [[nodiscard]] std::optional<double> ceiling(const std::string& name) const;

  /// Returns a warning for each pattern that matches no row, and so may be mistyped. Throws
  /// UsageError for a threshold or a ceiling that works on none of the rows that it matches.
  [[nodiscard]] std::vector<std::string> check_against(
      const std::map<std::string, Metric>& rows) const;

  /// One of the file's "rules".
  struct Entry {
    NameFilter names;
    std::optional<double> percent;
    std::optional<double> microseconds;
    std::optional<double> ceiling;
    std::optional<std::string> known_failure;
    std::optional<std::string> allowance;
    /// The rules that the allowance covers. If it is empty, it covers all but those of kind
    /// `failure`.
    std::vector<Rule> only;
  };

 private:
  /// The value of `which` in the last entry that matches the name and sets it.
  template <typename Value>
  [[nodiscard]] std::optional<Value> setting(const std::string& name,
                                             std::optional<Value> Entry::*which) const;

  std::vector<Entry> entries_;
};

}  // namespace graphbench
