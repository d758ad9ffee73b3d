#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>

#include "support/display.h"
#include "support/pattern.h"

namespace graphbench {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

bool is_harmless(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool control = code < 0x20 || within(0x7F, 0x9F);
  const bool reorders_text = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  return boost::locale::utf::is_valid_codepoint(code) && !control && !reorders_text &&
         !within(0xFFFE, 0xFFFF);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (const char *next = text.begin(), *end = next; next != text.end(); next = end) {
    if (is_harmless(Utf8::decode(end, text.end()))) {
      shown.append(next, end);
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(*next));
      end = next + 1;
    }
  }
  return shown;
}

std::string markup_text(std::string_view text) {
  constexpr std::string_view kSpecial = R"(&<>")";
  constexpr std::array kEntities = {"&amp;", "&lt;", "&gt;", "&quot;"};
  std::string escaped;
  for (const char character : printable(text)) {
    const std::size_t which = kSpecial.find(character);
    escaped += which < kEntities.size() ? kEntities.at(which) : std::string{character};
  }
  return escaped;
}

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, Utf8::is_lead);
}

std::string warning_lines(const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : warnings) text += "Warning: " + printable(warning) + "\n";
  return text;
}

std::string markdown_text(std::string_view text) {
  static const Pattern markup(R"([][\`*_<>&|~$@#!])");
  return markup.replace_all(
      printable(text), [](std::string_view found) { return fmt::format("&#{};", int{found[0]}); });
}

}  // namespace graphbench
