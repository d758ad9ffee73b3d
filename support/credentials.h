#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/posix.h"

namespace graphbench {

/// What stands in place of a credential.
inline constexpr std::string_view kMask = "***";

/// Finds passwords, tokens and keys, and replaces them by kMask. A credential is known by the name
/// that it is given to, by its place in a URL, by its form, or by having been learned.
/// docs/credentials.md has the rules.
class Credentials {
 public:
  /// Begins with those in this process's own environment and arguments.
  Credentials();

  void learn_variable(std::string_view name, std::string_view value);
  void learn_command(const std::vector<std::string>& words);

  [[nodiscard]] std::string masked(std::string_view text) const;
  /// The last `bytes` of what a process printed. Short values count too, as whole words. A
  /// credential that begins before those bytes is still masked in them.
  [[nodiscard]] std::string masked_output(std::string_view text,
                                          std::size_t bytes = std::string::npos) const;
  /// The value of a variable, a flag or a key.
  [[nodiscard]] std::string masked_value(std::string_view name, std::string_view value) const;
  [[nodiscard]] std::vector<std::string> masked_command(std::vector<std::string> words) const;
  /// The same for words that are quoted for a shell. A line with no credential stays as it is.
  [[nodiscard]] std::string masked_line(const std::string& line) const;

 private:
  Credentials(const Environment& environment, const std::vector<std::string>& arguments);
  void learn(std::string_view value);
  void learn_from_text(std::string_view text);

  std::set<std::string, std::less<>> values_;
};

}  // namespace graphbench
