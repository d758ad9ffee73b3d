#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

/// Gets from what Google Benchmark and its users' shells really write to strict JSON.
namespace graphbench {

inline constexpr int kDeepestNesting = 64;

/// What is wrong with a file's content, and where. The catcher adds the file's name.
class ContentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The one JSON object in `text`, on its original lines, with log lines around it dropped, bare NaN
/// and Infinity turned to null, and what old versions left unescaped in strings repaired. Throws
/// ContentError if there is none, or it is cut off or nested too deeply.
std::string extract_json(std::string_view text);

/// "line 3, column 7".
std::string place_in(std::string_view text, std::size_t offset);

/// The cause in one of nlohmann's messages, without its code and its idea of the place.
std::string parser_complaint(std::string_view message);

}  // namespace graphbench
