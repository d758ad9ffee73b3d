#include "support/pattern.h"

#include <fmt/format.h>

#include <array>

#include "support/errors.h"

namespace graphbench {

std::string literal_pattern(std::string_view text) {
  static const Pattern special(R"([[\^$.|?*+(){])");
  return special.replace_all(text, [](std::string_view one) { return "\\" + std::string(one); });
}

Pattern::Pattern(const std::string& expression) : expression_(expression) {
  check_pattern_size(expression);
  auto regex = std::make_unique<regex_t>();
  if (const int error = regcomp(regex.get(), expression.c_str(), REG_EXTENDED)) {
    std::array<char, 200> cause{};
    regerror(error, regex.get(), cause.data(), cause.size());
    throw UsageError(fmt::format("'{}' is not a regular expression: {}", expression, cause.data()));
  }
  compiled_.reset(regex.release(), [](regex_t* compiled) {
    const std::unique_ptr<regex_t> owner(compiled);
    regfree(compiled);
  });
}

bool Pattern::is_in(std::string_view text) const {
  regmatch_t bounds{0, static_cast<regoff_t>(text.size())};
  return regexec(compiled_.get(), text.data(), 0, &bounds, REG_STARTEND) == 0;
}

Pattern::Match Pattern::find(std::string_view text) const {
  std::vector<regmatch_t> groups(compiled_->re_nsub + 1, {0, static_cast<regoff_t>(text.size())});
  Match match;
  if (regexec(compiled_.get(), text.data(), groups.size(), groups.data(), REG_STARTEND) != 0)
    return match;
  for (const auto& [begin, end] : groups)
    match.push_back(text.substr(std::max(begin, 0), end - begin));
  return match;
}

std::string Pattern::replace_all(
    std::string_view text, const std::function<std::string(std::string_view)>& replacement) const {
  std::string result;
  for (;;) {
    regmatch_t found{0, static_cast<regoff_t>(text.size())};
    if (regexec(compiled_.get(), text.data(), 1, &found, REG_STARTEND) != 0) break;
    result.append(text.substr(0, found.rm_so))
        .append(replacement(text.substr(found.rm_so, found.rm_eo - found.rm_so)));
    text.remove_prefix(found.rm_eo);
  }
  return result.append(text);
}

}  // namespace graphbench
