#pragma once

#include <array>
#include <string>
#include <string_view>

namespace graphbench {

/// Every reason for which a row does not pass, in any command. docs/statistics.md defines them.
enum class Rule {
  none,
  slower,
  far_samples,
  slow_mode,
  both_ends,
  tail,
  far_tail,
  stall,
  zero_time,
  lost_records,
  new_failure,
  more_failures,
  missing,
  occasional,
  few_samples,
  rise,
  other_work,
};

struct RuleInfo {
  enum class Kind {
    /// One bad minute of the host can trigger it, so a row that fails by it is measured again.
    statistical,
    exact,
    /// The work did not run as it should. A policy can allow that only by naming the rule.
    failure,
  };
  std::string_view name;
  Kind kind = Kind::exact;
};

/// Indexed by Rule.
inline constexpr std::array<RuleInfo, 17> kRules = {{
    {""},
    {"slower", RuleInfo::Kind::statistical},
    {"far_samples", RuleInfo::Kind::statistical},
    {"slow_mode", RuleInfo::Kind::statistical},
    {"both_ends", RuleInfo::Kind::statistical},
    {"tail", RuleInfo::Kind::statistical},
    {"far_tail", RuleInfo::Kind::statistical},
    {"stall"},
    {"zero_time", RuleInfo::Kind::failure},
    {"lost_records", RuleInfo::Kind::failure},
    {"new_failure", RuleInfo::Kind::failure},
    {"more_failures", RuleInfo::Kind::failure},
    {"missing"},
    {"occasional"},
    {"few_samples"},
    {"rise"},
    {"other_work"},
}};

inline const RuleInfo& info_of(Rule rule) {
  return kRules.at(static_cast<std::size_t>(rule));
}

/// Such as "12% slower [slower]".
inline std::string with_rule(const std::string& text, Rule rule) {
  return rule == Rule::none ? text : text + " [" + std::string(info_of(rule).name) + "]";
}

inline bool is_statistical(Rule rule) {
  return info_of(rule).kind == RuleInfo::Kind::statistical;
}

}  // namespace graphbench
