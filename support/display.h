#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Makes texts, numbers and tables fit to show to a person.
namespace graphbench {

/// One line of valid UTF-8 that cannot steer a terminal: control characters and stray bytes
/// become \xNN.
std::string printable(std::string_view text);

/// Printable, and safe in the text and the quoted attributes of HTML and XML.
std::string markup_text(std::string_view text);

/// Printable, with entities, so that no Markdown renderer sees markup, a table's edge or a link.
std::string markdown_text(std::string_view text);

/// The columns that valid UTF-8 takes, counting one for each character.
std::size_t display_width(std::string_view text);

/// Three significant digits, or all whole digits, and never an exponent.
std::string short_number(double value);
/// Such as "2.81 us" or "80.0 s".
std::string duration_text(double nanoseconds);
/// Such as "1.25 MB".
std::string bytes_text(double bytes);

/// Gives each warning a line that begins with "Warning: ", and makes it printable.
std::string warning_lines(const std::vector<std::string>& warnings);
std::string warning_lines(const std::vector<std::string>& warnings, std::size_t width);

using Cells = std::vector<std::string>;

/// Aligned columns, indented by two spaces, with every cell made printable. `alignment` has an 'l'
/// or an 'r' for each column; columns past its end are aligned right.
std::string indented_table(std::vector<Cells> rows, std::string_view alignment);

/// The width to wrap to in a log, which has no width of its own.
inline constexpr std::size_t kLogWidth = 120;

/// Writes `lead` and the printable text in lines of up to `width`. Later lines are indented by the
/// length of `lead`.
std::string wrapped(const std::string& lead, std::string_view text, std::size_t width);

/// Whether every line of the text fits in `width`.
bool fits_width(std::string_view text, std::size_t width);

/// Like indented_table() if that fits in `width`. If not, the columns that are aligned left go on
/// lines of their own. The first row is a heading.
std::string fitted_table(const std::vector<Cells>& rows, std::string_view alignment,
                         std::size_t width);

/// Lays out one column of names and many columns of figures. Columns that do not fit in `width` go
/// into another table below, which repeats the names that it has a figure for.
std::string split_table(const std::vector<Cells>& grid, std::size_t width);

}  // namespace graphbench
