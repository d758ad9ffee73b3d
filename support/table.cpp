#include <algorithm>
#include <span>

#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// Takes a column out of the table, and adds each cell but the heading's to its row's `lines`.
void move_column(std::vector<Cells>& rows, std::size_t column, const std::string& lead,
                 std::size_t width, std::vector<std::string>& lines) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    Cells& cells = rows[row];
    if (column >= cells.size()) continue;
    if (row > 0 && !cells[column].empty()) lines[row] += wrapped(lead, cells[column], width);
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(column));
  }
}

}  // namespace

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

std::string wrapped(const std::string& lead, std::string_view text, std::size_t width) {
  const std::size_t room = std::max<std::size_t>(width - std::min(width, lead.size()), 20);
  const std::string new_line = "\n" + std::string(lead.size(), ' ');
  std::string lines = lead;
  std::size_t column = 0;
  for (const std::string& word : split(printable(text), ' ')) {
    if (column > 0) {
      const bool fits = column + 1 + display_width(word) <= room;
      lines += fits ? " " : new_line;
      column = fits ? column + 1 : 0;
    }
    // A word that is longer than a line stays whole, so that a name or a path can be copied.
    lines += word;
    column += display_width(word);
  }
  return lines + "\n";
}

std::string warning_lines(const std::vector<std::string>& warnings, std::size_t width) {
  std::string text;
  for (const std::string& warning : warnings) text += wrapped("Warning: ", warning, width);
  return text;
}

bool fits_width(std::string_view text, std::size_t width) {
  return std::ranges::all_of(split(text, '\n'),
                             [&](const std::string& line) { return display_width(line) <= width; });
}

std::string fitted_table(const std::vector<Cells>& rows, std::string_view alignment,
                         std::size_t width) {
  std::vector<Cells> rest = rows;
  // Columns of text leave the table one by one, the last first, and get lines of their own.
  std::vector<std::string> above(rows.size());
  std::vector<std::string> below(rows.size());
  std::string kept(alignment);
  for (std::size_t column = kept.size(); column-- > 0;) {
    if (fits_width(indented_table(rest, alignment), width)) break;
    if (kept[column] != 'l') continue;
    if (column + 1 == rows.front().size()) {
      move_column(rest, column, "      ", width, below);
    } else {
      move_column(rest, column, "  ", width, above);
    }
    alignment = kept.erase(column, 1);
  }
  const std::vector<std::string> lines = split(indented_table(rest, alignment), '\n');
  std::string text;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::string& line = lines.at(row);
    text += above[row];
    if (!trimmed(line).empty())
      text += display_width(line) <= width ? line + "\n" : wrapped("  ", trimmed(line), width);
    text += below[row];
  }
  return text;
}

std::string split_table(const std::vector<Cells>& grid, std::size_t width) {
  const auto part = [&](std::size_t from, std::size_t to) {
    std::vector<Cells> rows;
    for (const Cells& row : grid) {
      const auto cells = std::span(row).subspan(from, to - from);
      if (std::ranges::all_of(cells, [](const std::string& cell) { return trimmed(cell).empty(); }))
        continue;
      rows.push_back({row.front()});
      rows.back().insert(rows.back().end(), cells.begin(), cells.end());
    }
    return rows;
  };
  const auto fits = [&](std::vector<Cells> rows) {
    // fitted_table() gives a long name a line of its own, so it takes no room from the figures.
    for (Cells& row : rows) row.front().resize(std::min(row.front().size(), width / 2));
    return fits_width(indented_table(rows, "l"), width);
  };
  std::string text;
  const std::size_t columns = grid.front().size();
  for (std::size_t from = 1, to = 2; from < columns; from = to++) {
    while (to < columns && fits(part(from, to + 1))) ++to;
    text += (from > 1 ? "\n" : "") +
            fitted_table(part(from, to), "l" + std::string(to - from, 'r'), width);
  }
  return text;
}

}  // namespace graphbench
