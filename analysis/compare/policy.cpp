#include "analysis/compare/policy.h"

#include <fmt/format.h>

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

// A mistyped key must not leave a gate looser or tighter than its owner believes.
Policy::Rule read_rule(const OutputJson& json) {
  if (!json.contains("pattern")) throw ContentError(R"(it has no "pattern")");
  Policy::Rule rule;
  for (const auto& [key, value] : json.items()) {
    if (key == "pattern") {
      rule.names = NameFilter(text_of(key, value));
    } else if (key == "threshold_percent") {
      rule.percent = amount_of(key, value);
    } else if (key == "threshold_us") {
      rule.microseconds = amount_of(key, value);
    } else if (key == "known_failure") {
      rule.known_failure = text_of(key, value);
    } else {
      throw ContentError(fmt::format(
          R"("{}" is not pattern, threshold_percent, threshold_us or known_failure)", key));
    }
  }
  return rule;
}

std::vector<Policy::Rule> read_rules(const std::string& text) {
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
  std::vector<Policy::Rule> rules;
  for (const OutputJson& rule : json["rules"]) {
    try {
      rules.push_back(read_rule(rule));
    } catch (const std::runtime_error& error) {
      throw ContentError(fmt::format("rules[{}]: {}", rules.size(), error.what()));
    }
  }
  return rules;
}

}  // namespace

Policy Policy::read(const std::filesystem::path& path) {
  try {
    Policy policy;
    policy.rules_ = read_rules(read_text_file(path));
    return policy;
  } catch (const ContentError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

double Policy::ratio_limit(const std::string& name, const Metric& metric, double base_ns) const {
  double fraction = metric.threshold;
  double nanoseconds = 0;
  for (const Rule& rule : rules_) {
    if (!rule.names.matches(name)) continue;
    if (rule.percent) fraction = *rule.percent / 100;
    if (rule.microseconds) nanoseconds = *rule.microseconds * kMicrosecond;
  }
  if (nanoseconds > 0 && metric.unit == Unit::time)
    fraction = std::max(fraction, nanoseconds / base_ns);
  // The margin keeps a change of exactly the threshold from tipping over by rounding.
  return (1 + fraction) * (1 + 1e-9);
}

std::optional<std::string> Policy::known_failure(const std::string& name) const {
  for (const Rule& rule : rules_) {
    if (rule.known_failure && rule.names.matches(name)) return rule.known_failure;
  }
  return std::nullopt;
}

std::vector<std::string> Policy::unused_pattern_warnings(
    const std::vector<std::string>& names) const {
  std::vector<std::string> unused;
  for (const Rule& rule : rules_) {
    if (std::ranges::none_of(names, [&](const auto& name) { return rule.names.matches(name); })) {
      unused.push_back(
          fmt::format("the policy's pattern '{}' matches no row", rule.names.pattern()));
    }
  }
  return unused;
}

}  // namespace graphbench
