#include "bench/targets/python_lines.h"

namespace graphbench::runner {
namespace {

/// Each entry is a number of bytes and a change of the line. In 3.9 the change comes after those
/// bytes, and in 3.10 before them.
std::int64_t line_in_pairs(bool changes_first, std::string_view table, std::int64_t line,
                           std::int64_t offset) {
  constexpr std::int8_t kNoLine = -128;
  std::int64_t end = 0;
  for (std::size_t at = 0; at + 1 < table.size() && end <= offset; at += 2) {
    end += static_cast<std::uint8_t>(table[at]);
    const auto change = static_cast<std::int8_t>(table[at + 1]);
    if (changes_first ? change != kNoLine : end <= offset) line += change;
  }
  return line;
}

/// Decodes a signed varint. Each byte holds six bits, lowest first, and a seventh that says more
/// follow. Bit 0 of the number is its sign.
std::int64_t signed_number(std::string_view bytes) {
  std::int64_t value = 0;
  for (std::size_t at = 0; at < bytes.size() && at < 6; ++at) {
    value |= std::int64_t{bytes[at] & 63} << (6 * at);
    if ((bytes[at] & 64) == 0) break;
  }
  return value % 2 == 1 ? -(value / 2) : value / 2;
}

/// Only an entry's first byte has its top bit set. Four bits give its form, and three its length.
std::int64_t line_in_locations(std::string_view table, std::int64_t line, std::int64_t offset) {
  std::int64_t end = 0;
  for (std::size_t at = 0; at < table.size() && end <= offset; ++at) {
    const auto first = static_cast<std::uint8_t>(table[at]);
    if (first < 128) continue;
    const int form = first >> 3 & 15;
    if (form == 11 || form == 12) line += form - 10;
    if (form == 13 || form == 14) line += signed_number(table.substr(at + 1));
    end += std::int64_t{2} * ((first & 7) + 1);
  }
  return line;
}

}  // namespace

std::int64_t python_line(int minor_version, std::string_view table, std::int64_t first_line,
                         std::int64_t offset) {
  return minor_version >= 11 ? line_in_locations(table, first_line, offset)
                             : line_in_pairs(minor_version == 10, table, first_line, offset);
}

}  // namespace graphbench::runner
