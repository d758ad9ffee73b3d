#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/formats/json_text.h"
#include "analysis/formats/report_parser.h"

namespace graphbench {

/// Typed access to one row's fields, with errors that say which row.
class RowFields {
 public:
  RowFields(const Fields& fields, std::size_t index) : fields_(fields), index_(index) {}

  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }

  /// `absent` stands in for a field that is missing or null.
  template <typename Value>
  Value get(std::string_view key, Value absent) const {
    const Field* field = find(key);
    if (field == nullptr || std::holds_alternative<std::monostate>(*field)) return absent;
    if (const auto* value = std::get_if<Value>(field)) return *value;
    constexpr std::array kKinds = {"", "true or false", "a number", "a string"};
    fail(fmt::format(R"("{}" is not {})", key, kKinds.at(Field(absent).index())));
  }

  [[nodiscard]] std::string text(std::string_view key) const { return get<std::string>(key, ""); }

  [[noreturn]] void fail(std::string_view cause) const {
    const auto* name = std::get_if<std::string>(find("name"));
    throw ContentError(fmt::format("benchmarks[{}]{}: {}", index_,
                                   name != nullptr ? " (" + *name + ")" : "", cause));
  }

 private:
  [[nodiscard]] const Field* find(std::string_view key) const {
    const auto found = std::ranges::find(fields_, key, &Fields::value_type::first);
    return found != fields_.end() ? &found->second : nullptr;
  }

  const Fields& fields_;
  std::size_t index_;
};

}  // namespace graphbench
