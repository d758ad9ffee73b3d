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

  /// For a field that only some rows have. Google Benchmark writes a user's counters among the
  /// fields, under any name, so a number there is such a counter.
  template <typename Value>
  Value get_unless_counter(std::string_view key, Value absent) const {
    bool is_counter = false;
    for (const auto& [name, field] : fields_) {
      if (name != key) continue;
      if (const auto* value = std::get_if<Value>(&field)) return *value;
      is_counter |= std::holds_alternative<double>(field);
    }
    return is_counter ? absent : get(key, absent);
  }

  [[nodiscard]] bool flag(std::string_view key) const { return get_unless_counter(key, false); }
  [[nodiscard]] std::string text(std::string_view key) const {
    return get_unless_counter<std::string>(key, "");
  }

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
