#include <fmt/format.h>

#include <array>
#include <cmath>

#include "support/display.h"

namespace graphbench {
namespace {

/// Each of the `units` is a thousand times the one before it.
std::string in_fitting_unit(double value, const std::array<const char*, 4>& units) {
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= 999.5; ++unit) value /= 1000;
  return short_number(value) + " " + units.at(unit);
}

}  // namespace

std::string short_number(double value) {
  const double size = std::abs(value);
  int decimals = 0;
  for (double limit = 99.95; size > 0 && size < limit && decimals < 9; limit /= 10) ++decimals;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string duration_text(double nanoseconds) {
  return in_fitting_unit(nanoseconds, {"ns", "us", "ms", "s"});
}

std::string bytes_text(double bytes) {
  return in_fitting_unit(bytes, {"B", "kB", "MB", "GB"});
}

}  // namespace graphbench
