#include "analysis/output/table.h"

#include <algorithm>

#include "analysis/text.h"

namespace graphbench {

std::vector<std::string> align_columns(std::vector<Cells> rows, std::string_view alignment) {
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
  std::vector<std::string> lines;
  for (const Cells& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t width = std::min(display_width(row[column]), widths[column]);
      const std::string padding(widths[column] - width, ' ');
      const bool left = column < alignment.size() && alignment[column] == 'l';
      line += left ? row[column] + padding : padding + row[column];
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string indented_table(std::vector<Cells> rows, std::string_view alignment) {
  std::string text;
  for (const std::string& line : align_columns(std::move(rows), alignment)) {
    text += "  " + line + "\n";
  }
  return text;
}

}  // namespace graphbench
