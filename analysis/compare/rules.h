#pragma once

#include "analysis/names.h"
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
std::optional<std::string> find_excuse(std::string_view name, double ratio, double limit,
                                       bool is_other_gpu, std::optional<double> control);

/// Whether the row's times are judged at all.
inline bool can_stall(std::string_view name) {
  return !is_survival_state(profiler_state(name));
}

/// Whether they are judged by more than stalls.
inline bool can_regress(std::string_view name) {
  return can_stall(name) && !is_lifecycle(name) && case_of(name) != "Init/FirstStart";
}

}  // namespace graphbench
