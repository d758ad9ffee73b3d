#include <algorithm>

#include "support/display.h"

namespace graphbench {

std::string indented_table(std::vector<Cells> rows, std::string_view alignment) {
  // One very long cell must not pad every other line.
  constexpr std::size_t kWidestPadding = 100;
  std::vector<std::size_t> widths;
  for (Cells& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] =
          std::max(widths[column], std::min(display_width(row[column]), kWidestPadding));
    }
  }
  std::string text;
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t width = std::min(display_width(row[column]), widths[column]);
      const std::string padding(widths[column] - width, ' ');
      const bool left = column < alignment.size() && alignment[column] == 'l';
      line += left ? row[column] + padding : padding + row[column];
      line += "  ";
    }
    text += "  " + line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace graphbench
