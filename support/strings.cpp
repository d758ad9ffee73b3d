#include "support/strings.h"

#include <algorithm>
#include <boost/crc.hpp>

namespace graphbench {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
           std::string_view("+,-./:=@_").find(character) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char character : word)
    quoted += character == '\'' ? R"('\'')" : std::string{character};
  return quoted + "'";
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  if (text.empty()) return pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.emplace_back(text.substr(0, end));
  }
  return pieces;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const auto first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string value_in(const std::map<std::string, std::string>& values, const std::string& key) {
  const auto found = values.find(key);
  return found != values.end() ? found->second : "";
}

std::string first_few(const std::vector<std::string>& items) {
  constexpr std::size_t kShown = 3;
  if (items.size() <= kShown) return list_text(items);
  return fmt::format("{} and {} more", fmt::join(items.begin(), items.begin() + kShown, ", "),
                     items.size() - kShown);
}

std::string short_digest(std::string_view text) {
  boost::crc_32_type digest;
  digest.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", digest.checksum());
}

}  // namespace graphbench
