#pragma once

#include <filesystem>
#include <string>

namespace graphbench {

/// Empty if the text is not Unicode. From char32_t the conversion does not depend on the locale.
inline std::string utf8_text(const std::u32string& text) {
  try {
    const std::u8string encoded = std::filesystem::path(text).u8string();
    return {encoded.begin(), encoded.end()};
  } catch (const std::filesystem::filesystem_error&) {
    return "";
  }
}

}  // namespace graphbench
