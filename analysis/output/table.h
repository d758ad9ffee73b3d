#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphbench {

using Cells = std::vector<std::string>;

/// Lines of aligned columns for a terminal, with every cell made printable. `alignment` has an 'l'
/// or an 'r' for each column; columns past its end are aligned right.
std::vector<std::string> align_columns(std::vector<Cells> rows, std::string_view alignment);

/// The same as one text, each line indented by two spaces.
std::string indented_table(std::vector<Cells> rows, std::string_view alignment);

}  // namespace graphbench
