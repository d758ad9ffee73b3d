#include "analysis/compare/description.h"

#include <fmt/format.h>

namespace graphbench {
namespace {

using Shown = Description::Shown;

std::string terminal_part(const Description::Part& part, bool show_all, std::size_t width) {
  if (part.shown != Shown::open && !show_all)
    return wrapped("", part.title + " (--all lists them)", width);
  std::string text = part.title.empty() ? "" : wrapped("", part.title, width);
  for (const std::string& item : part.items) text += wrapped("  ", item, width);
  if (part.table.empty()) return text;
  const bool has_only_figures = part.alignment.find('l', 1) == std::string::npos;
  return text + (has_only_figures ? split_table(part.table, width)
                                  : fitted_table(part.table, part.alignment, width));
}

std::string markdown_list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += "- " + markdown_text(item) + "\n";
  return text.empty() ? text : "\n" + text;
}

std::string markdown_table(const std::vector<Cells>& rows, std::string_view alignment) {
  std::string text;
  for (const Cells& row : rows) {
    const bool is_heading = text.empty();
    for (const std::string& cell : row) text += "| " + markdown_text(cell) + " ";
    text += "|\n";
    if (!is_heading) continue;
    for (const char side : alignment) text += side == 'l' ? "| --- " : "| --: ";
    text += "|\n";
  }
  return text.empty() ? text : "\n" + text;
}

std::string markdown_part(const Description::Part& part, bool show_all) {
  const std::string title = markdown_text(part.title);
  if (part.shown == Shown::title_only && !show_all) return "\n" + title + "\n";
  const std::string body = markdown_list(part.items) + markdown_table(part.table, part.alignment);
  if (part.shown == Shown::open) return (title.empty() ? "" : "\n" + title + "\n") + body;
  return fmt::format("\n<details><summary>{}</summary>\n{}\n</details>\n", title, body);
}

}  // namespace

std::string terminal_text(const Description& description, bool show_all, std::size_t width,
                          const std::string& closing) {
  const std::string lead = fmt::format("{}: ", gate_headline(description.gate));
  std::string text = wrapped(lead, description.reason, width);
  for (const std::string& cause : description.causes) text += wrapped("  ", cause, width);
  if (!description.warnings.empty()) text += "\n" + warning_lines(description.warnings, width);
  for (const Description::Part& part : description.parts) {
    if (!part.is_left_out()) text += "\n" + terminal_part(part, show_all, width);
  }
  return fmt::format("{}{}\n{}{}\n", text, closing, lead, printable(description.reason));
}

std::string markdown_document(const Description& description, bool show_all) {
  std::string text =
      fmt::format("### graphbench: {}\n\n**Result:** {}\n{}", gate_headline(description.gate),
                  markdown_text(description.reason), markdown_list(description.causes));
  for (const std::string& warning : description.warnings)
    text += "\n**Warning:** " + markdown_text(warning) + "\n";
  for (const Description::Part& part : description.parts) {
    if (!part.is_left_out()) text += markdown_part(part, show_all);
  }
  return text;
}

}  // namespace graphbench
