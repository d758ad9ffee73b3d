#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graphbench::worker {

/// Where a row lies on its case's axes: keys and values, in the order of the name.
using Point = std::vector<std::pair<std::string, std::string>>;

/// Reads a point by the names of its axes.
class Axes {
 public:
  explicit Axes(Point point) : point_(std::move(point)) {}

  [[nodiscard]] bool has(std::string_view key) const {
    return std::ranges::count(point_, key, &Point::value_type::first) > 0;
  }

  /// These throw std::logic_error if the point has no such axis.
  [[nodiscard]] const std::string& text(std::string_view key) const {
    for (const auto& [axis, value] : point_) {
      if (axis == key) return value;
    }
    throw std::logic_error(fmt::format("the case has no axis named {}", key));
  }

  [[nodiscard]] unsigned number(std::string_view key) const {
    return static_cast<unsigned>(std::stoul(text(key)));
  }

  [[nodiscard]] const Point& point() const { return point_; }

 private:
  Point point_;
};

}  // namespace graphbench::worker
