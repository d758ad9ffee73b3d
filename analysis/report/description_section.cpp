// A verdict's description on a page.
#include "analysis/report/page.h"

namespace graphbench::report {
namespace {

Html bullet_list(const std::vector<std::string>& texts) {
  Html items;
  for (const std::string& text : texts) items += html("<li>{}</li>\n", text);
  return items.empty() ? items : html("<ul>{}</ul>\n", items);
}

Html part_section(const Description::Part& part, const RowEditor& edit_row) {
  std::vector<HtmlRow> rows;
  rows.reserve(part.table.size());
  for (const Cells& cells : part.table) rows.push_back(text_row(cells));
  for (const auto& [row, column] : part.bad_cells)
    rows.at(row).at(column) = html("<b class=bad>{}</b>", rows.at(row).at(column));
  for (std::size_t row = 0; edit_row && row < rows.size(); ++row)
    edit_row(part.table[row], row == 0, rows[row]);
  const Html body =
      html("{}{}", bullet_list(part.items), rows.empty() ? Html() : table(rows, part.alignment));
  if (part.shown != Description::Shown::open) return folded(part.title, body);
  return html("<p>{}</p>\n{}", part.title, body);
}

}  // namespace

Html description_section(const Description& description, const RowEditor& edit_row) {
  Html body =
      html("<p><b{}>{}:</b> {}</p>\n{}", description.gate == Gate::pass ? "" : " class=bad",
           gate_headline(description.gate), description.reason, bullet_list(description.causes));
  for (const std::string& warning : description.warnings)
    body += html("<p class=note>Warning: {}</p>\n", warning);
  for (const Description::Part& part : description.parts) {
    if (!part.is_left_out()) body += part_section(part, edit_row);
  }
  return body;
}

std::string verdict_page(const std::string& command, const std::string& subject,
                         const Description& description, const Html& charts) {
  return whole_page(command, html("<h1>graphbench {}</h1><p class=note>{}</p>\n{}{}", command,
                                  subject, description_section(description), charts));
}

}  // namespace graphbench::report
