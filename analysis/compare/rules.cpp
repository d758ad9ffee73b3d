#include "analysis/compare/rules.h"

#include <fmt/format.h>

#include "analysis/text.h"

namespace graphbench {

std::optional<std::string> find_excuse(std::string_view name, double ratio, double limit,
                                       bool is_other_gpu, std::optional<double> control) {
  if (is_other_gpu && ratio <= kOtherGpuRatio) return "another GPU may explain it";
  // Driver calls suffer more from a busy host than the control does, hence the square.
  if (!control || is_bytes(name) || ratio > limit * (*control * *control)) return std::nullopt;
  return fmt::format("a slower host may explain it (the control is {})", change_text(*control));
}

}  // namespace graphbench
