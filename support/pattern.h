#pragma once

#include <regex.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace graphbench {

/// A POSIX extended regular expression. std::regex would overflow the stack on a long text. RE2 has
/// no back-references, and reads a backslash in brackets differently, so filters would change.
class Pattern {
 public:
  /// The whole match, and then each group. They point into the text that was searched.
  using Match = std::vector<std::string_view>;

  /// Throws UsageError for an expression that is malformed, or past the limits in docs/usage.md.
  explicit Pattern(const std::string& expression);

  [[nodiscard]] const std::string& expression() const { return expression_; }
  [[nodiscard]] bool is_in(std::string_view text) const;
  /// The first match, or an empty one.
  [[nodiscard]] Match find(std::string_view text) const;
  /// Replaces every match. The expression must not match an empty text. This is several times
  /// faster than find(), because it does not ask where the groups matched.
  [[nodiscard]] std::string replace_all(
      std::string_view text, const std::function<std::string(std::string_view)>& replacement) const;

 private:
  std::string expression_;
  std::shared_ptr<regex_t> compiled_;
};

/// Returns an expression that matches `text` letter for letter.
std::string literal_pattern(std::string_view text);

/// Throws UsageError if compiling the expression could take too much stack, memory or time.
void check_pattern_size(std::string_view expression);

}  // namespace graphbench
