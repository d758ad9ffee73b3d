#pragma once

#include <fmt/format.h>

#include "model/metric.h"
#include "support/clock.h"

/// The rules that every kind of verdict shares.
namespace graphbench {

/// Up to this slowdown, another GPU of the same model may be the whole reason.
inline constexpr double kOtherGpuRatio = 1.5;

/// Whether a sample is so much slower than the slowest usual one that no statistics are needed.
inline bool is_stall(double time_ns, double usual_ns) {
  return time_ns > 10 * usual_ns && time_ns - usual_ns > kSecond;
}

/// Something other than the change under test that may explain a slowdown of `ratio` past `limit`.
/// `control` is how many times as long the control took, if that is known and counts.
inline std::optional<std::string> find_other_cause(Pace pace, double ratio, double limit,
                                                   bool is_other_gpu,
                                                   std::optional<double> control) {
  if (is_other_gpu && ratio <= kOtherGpuRatio) return "another GPU may explain it";
  // Driver calls suffer more from a busy host than the control does, hence the square.
  if (!control || pace == Pace::memory || ratio > limit * (*control * *control))
    return std::nullopt;
  return fmt::format("a slower host may explain it (the control is {})", change_text(*control));
}

}  // namespace graphbench
