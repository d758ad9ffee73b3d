#include "support/shell_words.h"

#include "support/errors.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench {

std::vector<std::string> split_words(std::string_view text) {
  static const Pattern word(R"(('[^']*'|"([^"\]|\\.)*"|\\.?|[^[:space:]'"\])+)");
  static const Pattern quoting(R"('[^']*'|"([^"\]|\\.)*"|\\.)");
  static const Pattern escape(R"(\\.)");
  const auto escaped = [](std::string_view pair) { return std::string(pair.substr(1)); };
  const auto unquoted = [&](std::string_view part) {
    if (part.front() == '\\') return escaped(part);
    const std::string inside(part.substr(1, part.size() - 2));
    return part.front() == '"' ? escape.replace_all(inside, escaped) : inside;
  };
  std::vector<std::string> words;
  const std::string rest = word.replace_all(text, [&](std::string_view found) {
    words.push_back(quoting.replace_all(found, unquoted));
    return "";
  });
  if (const std::size_t quote = rest.find_first_of("'\""); quote < rest.size())
    throw UsageError(fmt::format("a {} is never closed", rest[quote]));
  return words;
}

std::string join_words(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_quoted(word);
  return line;
}

}  // namespace graphbench
