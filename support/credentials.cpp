#include "support/credentials.h"

#include <algorithm>
#include <cctype>

#include "support/credential_syntax.h"
#include "support/errors.h"
#include "support/shell_words.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// A shorter value may well be part of an innocent word.
constexpr std::size_t kShortestSurelyMeant = 6;

bool is_whole_word(std::string_view text, std::size_t at, std::size_t size) {
  const auto is_in_word = [&](std::size_t place) {
    return place < text.size() && std::isalnum(static_cast<unsigned char>(text[place])) != 0;
  };
  return (at == 0 || !is_in_word(at - 1)) && !is_in_word(at + size);
}

/// Returns the text from `from` on, with `parts` masked. Parts that touch or overlap share a mask.
std::string with_masks(std::string_view text, std::vector<std::string_view> parts,
                       std::size_t from) {
  std::ranges::sort(parts, {}, [](std::string_view part) { return part.data(); });
  std::string result;
  bool ends_in_mask = false;
  for (const std::string_view part : parts) {
    const auto begin = static_cast<std::size_t>(part.data() - text.data());
    if (begin + part.size() <= from) continue;
    if (begin > from) result += text.substr(from, begin - from);
    if (begin > from || !ends_in_mask) result += kMask;
    ends_in_mask = true;
    from = begin + part.size();
  }
  return result.append(text.substr(from));
}

std::vector<std::string_view> find_all(std::string_view text,
                                       const std::set<std::string, std::less<>>& values,
                                       bool with_short_values) {
  std::vector<std::string_view> parts = credentials_in_text(text);
  if (text.empty()) return parts;
  for (const std::string& value : values) {
    const bool is_short = value.size() < kShortestSurelyMeant;
    if (is_short && !with_short_values) continue;
    for (std::size_t at = 0; (at = text.find(value, at)) != std::string_view::npos;
         at += value.size()) {
      if (!is_short || is_whole_word(text, at, value.size()))
        parts.push_back(text.substr(at, value.size()));
    }
  }
  return parts;
}

}  // namespace

Credentials::Credentials() {
  static const Credentials own(own_environment(),
                               split(read_system_file("/proc/self/cmdline").value_or(""), '\0'));
  values_ = own.values_;
}

Credentials::Credentials(const Environment& environment,
                         const std::vector<std::string>& arguments) {
  for (const auto& [name, value] : environment) learn_variable(name, value);
  learn_command(arguments);
}

void Credentials::learn(std::string_view value) {
  if (trimmed(value).empty() || value == kMask) return;
  values_.emplace(trimmed(value));
  // A program may print one line of a key, or print it with its quotes and line ends escaped.
  constexpr std::size_t kShortestPiece = 12;
  for (std::size_t end = 0; end != std::string_view::npos; value.remove_prefix(end + 1)) {
    end = value.find_first_of(" \r\n'\"\\");
    if (std::min(end, value.size()) >= kShortestPiece) values_.emplace(value.substr(0, end));
  }
}

void Credentials::learn_from_text(std::string_view text) {
  for (const std::string_view value : credentials_in_text(text)) learn(value);
}

void Credentials::learn_variable(std::string_view name, std::string_view value) {
  if (is_credential(name, value)) learn(value);
  learn_from_text(value);
}

void Credentials::learn_command(const std::vector<std::string>& words) {
  std::string_view previous;
  for (const std::string& word : words) {
    learn(credential_in_word(previous, word));
    learn_from_text(word);
    previous = word;
  }
}

std::string Credentials::masked(std::string_view text) const {
  return with_masks(text, find_all(text, values_, false), 0);
}

std::string Credentials::masked_output(std::string_view text, std::size_t bytes) const {
  return with_masks(text, find_all(text, values_, true),
                    text.size() - std::min(text.size(), bytes));
}

std::string Credentials::masked_value(std::string_view name, std::string_view value) const {
  return is_credential(name, value) ? std::string(kMask) : masked(value);
}

std::vector<std::string> Credentials::masked_command(std::vector<std::string> words) const {
  Credentials known = *this;
  known.learn_command(words);
  std::string previous;
  for (std::string& word : words) {
    const std::size_t secret = credential_in_word(previous, word).size();
    previous = word;
    if (secret > 0) word.replace(word.size() - secret, secret, kMask);
    word = known.masked(word);
  }
  return words;
}

std::string Credentials::masked_line(const std::string& line) const {
  try {
    const std::vector<std::string> words = split_words(line);
    const std::vector<std::string> without = masked_command(words);
    return without == words ? line : join_words(without);
  } catch (const UsageError&) {
    return masked(line);  // it has an open quote
  }
}

}  // namespace graphbench
