#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <vector>

#include "support/display.h"
#include "support/strings.h"

namespace graphbench::report {

/// Markup. Text gets into it only through html(), which escapes it.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  [[nodiscard]] bool empty() const { return markup.empty(); }
};

template <typename Value>
auto escaped(const Value& value) {
  if constexpr (std::is_same_v<Value, Html>) {
    return value.markup;
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return markup_text(value);
  }
}

/// Fills a literal pattern. Every value is escaped, unless it is a number or Html already.
template <typename... Values>
Html html(fmt::format_string<decltype(escaped(std::declval<const Values&>()))...> pattern,
          const Values&... values) {
  return {fmt::format(pattern, escaped(values)...)};
}

using HtmlRow = std::vector<Html>;

inline HtmlRow text_row(const std::vector<std::string>& cells) {
  HtmlRow row;
  for (const std::string& cell : cells) row.push_back(html("{}", cell));
  return row;
}

/// The first row is the heading. `alignment` is as for indented_table().
inline Html table(const std::vector<HtmlRow>& rows, std::string_view alignment) {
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

/// Returns empty markup if the body is empty.
inline Html section(std::string_view title, std::string_view explanation, const Html& body) {
  if (body.empty()) return {};
  return html("<section><h3>{}</h3><p class=note>{}</p>\n{}</section>\n", title, explanation, body);
}

inline Html folded(std::string_view title, const Html& body) {
  return html("<details><summary>{}</summary>\n{}</details>\n", title, body);
}

}  // namespace graphbench::report
