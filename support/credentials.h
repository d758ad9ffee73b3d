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
  /// Starts out knowing the credentials in this process's own environment and arguments.
  Credentials();

  void learn_variable(std::string_view name, std::string_view value);
  void learn_command(const std::vector<std::string>& words);

  [[nodiscard]] std::string masked(std::string_view text) const;
  /// Masks and returns the last `bytes` of what a process printed, even where a credential begins
  /// before them. Unlike masked(), it also masks short learned values that stand as whole words.
  [[nodiscard]] std::string masked_output(std::string_view text,
                                          std::size_t bytes = std::string::npos) const;
  /// Masks the value of a variable, a flag or a key, and all of it if `name` marks a credential.
  [[nodiscard]] std::string masked_value(std::string_view name, std::string_view value) const;
  [[nodiscard]] std::vector<std::string> masked_command(std::vector<std::string> words) const;
  /// Like masked_command(), for a line quoted for a shell. A line with no credential is unchanged.
  [[nodiscard]] std::string masked_line(const std::string& line) const;

 private:
  Credentials(const Environment& environment, const std::vector<std::string>& arguments);
  void learn(std::string_view value);
  void learn_from_text(std::string_view text);

  std::set<std::string, std::less<>> values_;
};

}  // namespace graphbench
