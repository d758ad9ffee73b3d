#pragma once

#include <nlohmann/json.hpp>
#include <optional>

/// What the commands' JSON documents have in common.
namespace graphbench {

/// Keeps its keys in the order given.
using OutputJson = nlohmann::ordered_json;

template <typename Value>
OutputJson or_null(const std::optional<Value>& value) {
  return value ? OutputJson(*value) : OutputJson();
}

template <typename Item, typename Convert>
OutputJson list_of(const std::vector<Item>& items, Convert convert) {
  OutputJson list = OutputJson::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

/// Indented ASCII, whatever bytes its texts hold.
inline std::string json_document(const OutputJson& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, OutputJson::error_handler_t::replace) + "\n";
}

}  // namespace graphbench
