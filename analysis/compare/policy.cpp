#include "analysis/compare/policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/formats/json_output.h"
#include "analysis/formats/json_text.h"
#include "analysis/formats/text_file.h"
#include "support/clock.h"
#include "support/errors.h"

namespace graphbench {
namespace {

double amount_of(const std::string& key, const OutputJson& value) {
  if (value.is_number() && value.get<double>() >= 0) return value;
  throw ContentError(fmt::format(R"("{}" is not a number from 0)", key));
}

std::string text_of(const std::string& key, const OutputJson& value) {
  if (value.is_string()) return value;
  throw ContentError(fmt::format(R"("{}" is not a string)", key));
}

std::vector<Rule> rules_named(const OutputJson& names) {
  if (!names.is_array() || names.empty()) throw ContentError(R"("only" is not a list of rules)");
  std::vector<std::string_view> known;
  std::ranges::transform(kRules, std::back_inserter(known), &RuleInfo::name);
  std::vector<Rule> rules;
  for (const OutputJson& name : names) {
    const auto found = std::find(known.begin() + 1, known.end(), text_of("only", name));
    if (found == known.end()) {
      throw ContentError(fmt::format(R"("only": {} is not one of {})", name.dump(),
                                     fmt::join(known.begin() + 1, known.end(), ", ")));
    }
    rules.push_back(static_cast<Rule>(found - known.begin()));
  }
  return rules;
}

// A mistyped key must not leave a gate looser or tighter than its owner believes.
Policy::Entry read_rule(const OutputJson& json) {
  if (!json.contains("pattern")) throw ContentError(R"(it has no "pattern")");
  Policy::Entry rule;
  for (const auto& [key, value] : json.items()) {
    if (key == "pattern") {
      rule.names = NameFilter(text_of(key, value));
    } else if (key == "threshold_percent") {
      rule.percent = amount_of(key, value);
    } else if (key == "threshold_us") {
      rule.microseconds = amount_of(key, value);
    } else if (key == "known_failure") {
      rule.known_failure = text_of(key, value);
    } else if (key == "ceiling") {
      rule.ceiling = amount_of(key, value);
    } else if (key == "allow") {
      rule.allowance = text_of(key, value);
    } else if (key == "only") {
      if (!json.contains("allow")) throw ContentError(R"("only" needs "allow")");
      rule.only = rules_named(value);
    } else {
      throw ContentError(fmt::format(
          R"("{}" is not pattern, threshold_percent, threshold_us, ceiling, allow, only or known_failure)",
          key));
    }
  }
  return rule;
}

std::vector<Policy::Entry> read_rules(const std::string& text) {
  OutputJson json;
  try {
    json = OutputJson::parse(text, nullptr, true, /*ignore_comments=*/true);
  } catch (const OutputJson::parse_error& error) {
    throw JsonSyntaxError(text, error.byte - 1, error.what());
  } catch (const OutputJson::exception& error) {
    throw ContentError(parser_message(error.what()));
  }
  if (json.size() != 1 || !json.contains("rules") || !json["rules"].is_array()) {
    throw ContentError(R"(top level: a policy is {"rules": [...]} and nothing else)");
  }
  std::vector<Policy::Entry> rules;
  for (const OutputJson& rule : json["rules"]) {
    try {
      rules.push_back(read_rule(rule));
    } catch (const std::runtime_error& error) {
      throw ContentError(fmt::format("rules[{}]: {}", rules.size(), error.what()));
    }
  }
  return rules;
}

/// Why the rule cannot work on this row. Empty if it can.
std::string why_useless(const Policy::Entry& rule, const Metric& metric) {
  if (rule.ceiling)
    return metric.unit == Unit::time || !metric.is_of_program()
               ? "a ceiling is for a program's counts and memory"
               : "";
  if (!rule.percent && !rule.microseconds) return "";
  if (metric.gating == Gating::none) {
    return fmt::format("no threshold applies to that row{}",
                       metric.unit == Unit::time ? "" : "; give it a ceiling");
  }
  return !rule.percent && metric.unit != Unit::time ? "threshold_us is for times" : "";
}

}  // namespace

Policy Policy::read(const std::filesystem::path& path) {
  try {
    Policy policy;
    policy.entries_ = read_rules(read_text_file(path));
    return policy;
  } catch (const ContentError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

template <typename Value>
std::optional<Value> Policy::setting(const std::string& name,
                                     std::optional<Value> Entry::*which) const {
  std::optional<Value> last;
  for (const Entry& rule : entries_) {
    if (rule.*which && rule.names.matches(name)) last = rule.*which;
  }
  return last;
}

double Policy::ratio_limit(const std::string& name, const Metric& metric, double base_ns) const {
  const std::optional<double> percent = setting(name, &Entry::percent);
  double fraction = percent ? *percent / 100 : metric.threshold;
  const double nanoseconds = setting(name, &Entry::microseconds).value_or(0) * kMicrosecond;
  if (nanoseconds > 0 && metric.unit == Unit::time)
    fraction = std::max(fraction, nanoseconds / base_ns);
  // The margin keeps a change of exactly the threshold from tipping over by rounding.
  return (1 + fraction) * (1 + 1e-9);
}

std::optional<std::string> Policy::known_failure(const std::string& name) const {
  return setting(name, &Entry::known_failure);
}

Judgement Policy::relaxed(const std::string& name, Judgement judgement) const {
  const auto allows = [&](const Entry& entry) {
    const bool covers = entry.only.empty() ? info_of(judgement.rule).kind != RuleInfo::Kind::failure
                                           : std::ranges::count(entry.only, judgement.rule) > 0;
    return entry.allowance && covers && entry.names.matches(name);
  };
  const auto last = std::find_if(entries_.rbegin(), entries_.rend(), allows);
  if (judgement.gate == Gate::pass || last == entries_.rend()) return judgement;
  return {Verdict::skipped, Gate::pass,
          fmt::format("allowed ({}): {}", *last->allowance, judgement.reason), judgement.rule};
}

std::optional<double> Policy::ceiling(const std::string& name) const {
  return setting(name, &Entry::ceiling);
}

std::vector<std::string> Policy::check_against(const std::map<std::string, Metric>& rows) const {
  std::vector<std::string> unused;
  for (const Entry& rule : entries_) {
    std::string refusal;
    const bool works = std::ranges::any_of(rows, [&](const auto& row) {
      if (!rule.names.matches(row.first)) return false;
      const std::string why = why_useless(rule, row.second);
      if (refusal.empty()) refusal = fmt::format("{}: {}", row.first, why);
      return why.empty();
    });
    if (works) continue;
    if (refusal.empty()) {
      unused.push_back(
          fmt::format("the policy's pattern '{}' matches no row", rule.names.pattern()));
      continue;
    }
    unused.push_back(fmt::format("the policy's rule for '{}' has no effect. It matches {}",
                                 rule.names.pattern(), refusal));
    // It is an error only if the rule could work on some other row. One policy may serve several
    // suites, and a run under the sanitizer has no thresholds at all.
    if (std::ranges::any_of(rows,
                            [&](const auto& row) { return why_useless(rule, row.second).empty(); }))
      throw UsageError(unused.back());
  }
  return unused;
}

}  // namespace graphbench
