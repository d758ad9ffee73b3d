#include "analysis/report/html.h"

namespace graphbench::report {

HtmlRow text_row(const std::vector<std::string>& cells) {
  HtmlRow row;
  for (const std::string& cell : cells) row.push_back(html("{}", cell));
  return row;
}

Html table(const std::vector<HtmlRow>& rows, std::string_view alignment) {
  Html body;
  for (const HtmlRow& row : rows) {
    const char* tag = body.empty() ? "th" : "td";
    Html cells;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool is_left = column < alignment.size() && alignment[column] == 'l';
      cells += html("<{0}{1}>{2}</{0}>", tag, is_left ? "" : " class=r", row[column]);
    }
    body += html("<tr>{}</tr>\n", cells);
  }
  return html("<div class=wide><table>\n{}</table></div>\n", body);
}

Html section(std::string_view title, std::string_view explanation, const Html& body) {
  if (body.empty()) return {};
  return html("<section><h3>{}</h3><p class=note>{}</p>\n{}</section>\n", title, explanation, body);
}

Html folded(std::string_view title, const Html& body) {
  return html("<details><summary>{}</summary>\n{}</details>\n", title, body);
}

}  // namespace graphbench::report
