#pragma once

#include <set>

#include "analysis/compare/verdict.h"
#include "support/display.h"

namespace graphbench {

/// What a command that gives a verdict tells a person, with no layout. The terminal, Markdown and
/// the page are all made from it, so that they say the same.
struct Description {
  /// How much of a part's table is shown when the user has not asked for --all. A page always
  /// has the whole table, and folds one that is not open.
  enum class Shown {
    open,
    /// Markdown folds it, and the terminal has only its title.
    folded,
    /// Markdown and the terminal show only its title, because it may have thousands of rows.
    title_only,
  };

  /// A title, a list and a table, of which any may be empty.
  struct Part {
    std::string title;
    std::vector<std::string> items;
    /// The first row is the heading. A part whose table has only a heading is left out.
    std::vector<Cells> table;
    /// As for indented_table().
    std::string alignment;
    Shown shown = Shown::open;
    /// The row and the column of each cell that is bad news.
    std::set<std::pair<std::size_t, std::size_t>> bad_cells;

    [[nodiscard]] bool is_left_out() const { return table.size() == 1; }
  };

  Gate gate = Gate::pass;
  std::string reason;
  std::vector<std::string> causes;
  std::vector<std::string> warnings;
  std::vector<Part> parts;
};

/// The verdict comes first, and again on the last line, where a script or a long log ends.
/// `closing` is put before that line as it is.
std::string terminal_text(const Description& description, bool show_all, std::size_t width,
                          const std::string& closing = "");

std::string markdown_document(const Description& description, bool show_all);

}  // namespace graphbench
