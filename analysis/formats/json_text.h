#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

/// Turns what Google Benchmark really writes, and what a shell captures with it, into strict JSON.
namespace graphbench {

/// What is wrong with a file's content, and where. The catcher adds the file's name.
class ContentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The content is not strict JSON.
class JsonSyntaxError : public ContentError {
 public:
  /// From the `message` of nlohmann's parser, which has stopped at `offset` in `text`.
  JsonSyntaxError(std::string_view text, std::size_t offset, std::string_view message);
};

/// Whether the text is what --benchmark_format=csv gives.
bool is_benchmark_csv(std::string_view text);

/// Where the JSON begins, after any log lines. Throws ContentError if there is none.
std::size_t find_report(std::string_view text);

/// Turns bare NaN and Infinity to null, and escapes what old versions left unescaped in strings.
std::string repaired_json(std::string_view text);

/// "line 3, column 7".
std::string place_in(std::string_view text, std::size_t offset);

/// The cause in one of nlohmann's messages, without its code and its place.
std::string parser_message(std::string_view message);

}  // namespace graphbench
