#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphbench {

struct Character {
  char32_t code = 0;
  /// In bytes; 0 if the text does not begin with valid UTF-8.
  std::size_t length = 0;
};

/// `text` must not be empty.
Character first_character(std::string_view text);

/// One line of valid UTF-8 that cannot steer a terminal: control characters and stray bytes
/// become \xNN.
std::string printable(std::string_view text);

/// The columns that valid UTF-8 takes, counting one for each character.
std::size_t display_width(std::string_view text);

/// Three significant digits in a fitting unit, such as "2.81 us" or "80.0 s".
std::string duration_text(double nanoseconds);

/// A row's value: a duration, or for a row of bytes a size such as "1.25 MB".
std::string value_text(std::string_view row_name, double value);

/// Three significant digits, or all whole digits, and never an exponent.
std::string short_number(double value);

/// A ratio of new to old, such as "12.5% slower".
std::string change_text(double ratio, bool of_bytes = false);

/// Printable, and safe in the text and the quoted attributes of HTML and XML.
std::string markup_text(std::string_view text);

/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// One word for a POSIX shell, quoted only if it has to be.
std::string shell_quoted(std::string_view word);

/// The pieces between separators; none for an empty text.
std::vector<std::string> split(std::string_view text, char separator);

std::string_view trimmed(std::string_view text);

}  // namespace graphbench
