#include "bench/worker/axes.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace graphbench::worker {

bool Axes::has(std::string_view key) const {
  return std::ranges::count(point_, key, &Point::value_type::first) > 0;
}

const std::string& Axes::text(std::string_view key) const {
  for (const auto& [axis, value] : point_) {
    if (axis == key) return value;
  }
  throw std::logic_error(fmt::format("the case has no axis named {}", key));
}

unsigned Axes::number(std::string_view key) const {
  return static_cast<unsigned>(std::stoul(text(key)));
}

}  // namespace graphbench::worker
