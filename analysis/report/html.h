#pragma once

#include <fmt/format.h>

#include <string>
#include <type_traits>
#include <vector>

#include "analysis/text.h"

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

HtmlRow text_row(const std::vector<std::string>& cells);

/// The first row is the heading. `alignment` is as for align_columns().
Html table(const std::vector<HtmlRow>& rows, std::string_view alignment);

/// Nothing if the body is empty.
Html section(std::string_view title, std::string_view explanation, const Html& body);
Html folded(std::string_view title, const Html& body);

}  // namespace graphbench::report
