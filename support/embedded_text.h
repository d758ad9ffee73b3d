#pragma once

#include <string_view>
#include <vector>

namespace graphbench {

/// A file of the project that cmake/EmbeddedText.cmake has put into a program.
struct EmbeddedText {
  std::string_view path;
  std::string_view text;
};

}  // namespace graphbench
