#include "analysis/compare/step_match.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/phases.h"
#include "model/program.h"

namespace graphbench {
namespace {

bool are_within(double ratio, double one, double other) {
  return std::max(one, other) <= ratio * std::min(one, other);
}

}  // namespace

StepMatch::StepMatch(const Run& base, const Run& next, const std::string& state) {
  const auto read = [&](const Run& run, std::optional<double>& steps, double& kernels) {
    const auto total =
        std::ranges::find(run.series, program_row(kTotalPhase, state).name, &Series::name);
    if (total == run.series.end()) return;
    steps = total->median_counter(kStepsCounter);
    kernels = total->median_counter(kKernelsPerStepCounter).value_or(0);
    were_stopped |= std::ranges::count(total->samples, kStoppedLabel, &Sample::label) > 0;
  };
  read(base, base_steps, base_kernels_);
  read(next, new_steps, new_kernels_);
  if (!base_steps || !new_steps) return;
  // The search for steps may take one more or less at either end.
  are_as_many =
      !were_stopped && std::abs(*base_steps - *new_steps) <= std::min(2.0, *base_steps / 10);
  const bool are_marked_alike =
      !base.fact(kStepRangeKey).empty() && base.fact(kStepRangeKey) == next.fact(kStepRangeKey);
  // A pass of an outer loop runs at least twice the kernels of an inner loop's pass, so a ratio
  // within 1.5 suggests the same loop.
  differ = !are_as_many && !are_marked_alike && !are_within(1.5, base_kernels_, new_kernels_);
}

std::string StepMatch::why_unlike() const {
  constexpr const char* kRemedy = "put an NVTX range around the step, and give --step=NAME";
  if (!differ)
    return fmt::format("{} has no steps; {}", base_steps ? "the new run" : "the base", kRemedy);
  return fmt::format("a step may not mean the same: it ran {} kernels, and now runs {}; {}",
                     value_text(Unit::count, base_kernels_), value_text(Unit::count, new_kernels_),
                     kRemedy);
}

}  // namespace graphbench
