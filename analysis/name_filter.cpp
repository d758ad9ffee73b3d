#include "analysis/name_filter.h"

#include <fmt/format.h>

#include <array>

#include "support/errors.h"

namespace graphbench {

NameFilter::NameFilter(std::string pattern) : pattern_(std::move(pattern)) {
  if (pattern_.empty() || pattern_ == "all") return;
  const std::string expression = pattern_.substr(pattern_.starts_with('-') ? 1 : 0);
  auto regex = std::make_unique<regex_t>();
  if (const int error = regcomp(regex.get(), expression.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 200> cause{};
    regerror(error, regex.get(), cause.data(), cause.size());
    throw UsageError(fmt::format("'{}' is not a regular expression: {}", pattern_, cause.data()));
  }
  compiled_.reset(regex.release(), [](regex_t* compiled) {
    const std::unique_ptr<regex_t> owner(compiled);
    regfree(compiled);
  });
}

bool NameFilter::matches(const std::string& name) const {
  if (!compiled_) return true;
  const bool found = regexec(compiled_.get(), name.c_str(), 0, nullptr, 0) == 0;
  return found != pattern_.starts_with('-');
}

}  // namespace graphbench
