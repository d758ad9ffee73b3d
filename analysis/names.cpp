#include "analysis/names.h"

#include <cstdlib>
#include <string>

namespace graphbench {

std::string_view axis_value(std::string_view name, std::string_view key) {
  const std::string marker = "/" + std::string(key) + ":";
  const auto found = name.rfind(marker);
  if (found == std::string_view::npos) return {};
  name.remove_prefix(found + marker.size());
  return name.substr(0, name.find('/'));
}

std::string_view profiler_state(std::string_view name) {
  return axis_value(name, "profiler");
}

std::string_view without_state(std::string_view name) {
  return name.substr(0, name.rfind("/profiler:"));
}

std::string_view case_of(std::string_view name) {
  const auto family_end = name.find('/');
  if (family_end == std::string_view::npos) return name;
  return name.substr(0, name.find('/', family_end + 1));
}

bool is_init(std::string_view name) {
  return name.starts_with("Init/");
}

bool is_lifecycle(std::string_view name) {
  return name.starts_with("Lifecycle/");
}

bool is_steady(std::string_view name) {
  return !is_init(name) && !is_lifecycle(name);
}

bool is_judged_by_survival(std::string_view name) {
  return is_lifecycle(name) || is_survival_state(profiler_state(name));
}

bool is_bytes(std::string_view name) {
  return case_of(name).ends_with("Bytes") && !profiler_state(name).empty();
}

std::optional<Size> size_of(std::string_view name) {
  for (const std::string_view axis : {"trips", "nodes", "count"}) {
    const std::string text(axis_value(name, axis));
    if (!text.empty()) return Size{axis, std::strtod(text.c_str(), nullptr)};
  }
  return std::nullopt;
}

std::string without_size(std::string_view name) {
  std::string rest(name);
  if (const std::optional<Size> size = size_of(name)) {
    const std::size_t begin = rest.rfind("/" + std::string(size->axis) + ":");
    rest.erase(begin, rest.find('/', begin + 1) - begin);
  }
  return rest;
}

}  // namespace graphbench
