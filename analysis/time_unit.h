#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace graphbench {

struct TimeUnit {
  std::string_view name = "us";
  double nanoseconds = 1e3;
};

/// One of Google Benchmark's four units, by its name.
inline std::optional<TimeUnit> find_time_unit(std::string_view name) {
  constexpr std::array<TimeUnit, 4> kUnits = {{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}};
  for (const TimeUnit& unit : kUnits) {
    if (unit.name == name) return unit;
  }
  return std::nullopt;
}

}  // namespace graphbench
