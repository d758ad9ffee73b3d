#include "analysis/input/json_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "analysis/text.h"

namespace graphbench {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";
constexpr std::size_t kShownBytes = 60;

/// A log line may hold braces, or be JSON itself, so an object that begins a line as Google
/// Benchmark's does is preferred to the first one.
std::size_t find_beginning(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kSpace);
  for (std::size_t at = text.find('{'); at != kNowhere; at = text.find('{', at + 1)) {
    const std::string_view rest =
        text.substr(std::min(text.find_first_not_of(kSpace, at + 1), text.size()));
    if (!rest.starts_with("\"context\"") && !rest.starts_with("\"benchmarks\"")) continue;
    if (at == first || text[at - 1] == '\n' || text[at - 1] == '\r') return at;
  }
  if (first != kNowhere && text[first] == '{') return first;
  const std::string_view opening = trimmed(text).substr(0, kShownBytes);
  throw ContentError(fmt::format("line 1: this is not the JSON object expected; it begins '{}'",
                                 opening.substr(0, opening.find_first_of("\r\n"))));
}

std::size_t non_finite_length(std::string_view text) {
  constexpr std::array<std::string_view, 5> kSpellings = {"NaN", "Infinity", "nan(ind)", "nan",
                                                          "inf"};
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view spelling : kSpellings) {
    if (text.substr(sign).starts_with(spelling)) return sign + spelling.size();
  }
  return 0;
}

bool is_escape(std::string_view text) {
  if (text.size() < 2) return true;  // cut off, which is reported as that
  if (text[1] != 'u') return std::string_view("\"\\/bfnrt").find(text[1]) != kNowhere;
  return std::ranges::all_of(text.substr(2, 4),
                             [](unsigned char digit) { return std::isxdigit(digit) != 0; });
}

class Extractor {
 public:
  explicit Extractor(std::string_view text) : text_(text), at_(find_beginning(text)), copied_(at_) {
    json_.reserve(text.size());
    json_.append(std::ranges::count(text.substr(0, at_), '\n'), '\n');
  }

  std::string run() {
    int depth = 0;
    do {
      if (at_ >= text_.size()) fail("the file is cut off: it ends inside the JSON");
      const char character = text_[at_];
      if (character == '{' || character == '[') ++depth;
      if (character == '}' || character == ']') --depth;
      if (depth > kDeepestNesting) {
        fail(fmt::format("nested deeper than the limit of {} levels", kDeepestNesting));
      }
      if (character == '"') {
        pass_string();
      } else {
        pass_bare_character(character);
      }
    } while (depth > 0);
    replace(0, "");
    if (text_.find("\"benchmarks\"", at_) != kNowhere) {
      fail("a second report follows the first; put them in a folder as files of their own");
    }
    return std::move(json_);
  }

 private:
  void pass_bare_character(char character) {
    const bool may_be_non_finite = character == '-' || character >= 'I';
    if (const std::size_t length = may_be_non_finite ? non_finite_length(text_.substr(at_)) : 0) {
      replace(length, "null");
    } else {
      ++at_;
    }
  }

  void pass_string() {
    for (++at_; at_ < text_.size() && text_[at_] != '"';) {
      const auto byte = static_cast<unsigned char>(text_[at_]);
      if (byte == '\\' && !is_escape(text_.substr(at_))) {
        replace(1, R"(\\)");
      } else if (byte == '\n') {
        fail("a string is not closed on its line");
      } else if (byte < ' ') {
        replace(1, fmt::format("\\u{:04x}", byte));
      } else {
        at_ += byte == '\\' ? 2 : 1;
      }
    }
    ++at_;
  }

  void replace(std::size_t length, std::string_view replacement) {
    json_.append(text_.substr(copied_, at_ - copied_)).append(replacement);
    at_ += length;
    copied_ = at_;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw ContentError(fmt::format("{}: {}", place_in(text_, at_), cause));
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t copied_;
  std::string json_;
};

}  // namespace

std::string extract_json(std::string_view text) {
  return Extractor(text).run();
}

std::string place_in(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     display_width(before.substr(before.rfind('\n') + 1)) + 1);
}

std::string parser_complaint(std::string_view message) {
  constexpr std::size_t kLongest = 160;
  const std::size_t dash = message.find(" - ");
  const std::size_t cause = dash != kNowhere ? dash + 3 : message.find(' ') + 1;
  return std::string(message.substr(cause, kLongest));
}

}  // namespace graphbench
