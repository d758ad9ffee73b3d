// Code that is compiled or loaded after the first step.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analysis/audit/fixes.h"
#include "analysis/trace/graph_content.h"
#include "support/display.h"

namespace graphbench::audit {
namespace {

/// A gap of over 1 ms before a module is loaded is taken to be time spent compiling it.
double compiling_before(const Operation& operation) {
  const bool may_follow_compiler =
      operation.kind == Call::module && operation.call->info().places.subject < 0;
  return may_follow_compiler && operation.gap > kMillisecond ? operation.gap : 0;
}

bool is_late_load(const Operation& operation) {
  return operation.step > 0 && operation.call->phase() == Call::module &&
         operation.activity != HostActivity::building;
}

/// Returns the next kernel in the load's step that is launched for the first time, or null.
const trace::KernelName* kernel_loaded_by(const Operation& load, const SteadyPhase& steady) {
  for (const Operation& each :
       std::span(steady.operations).subspan(&load - steady.operations.data())) {
    if (each.step != load.step) break;
    if (each.call->has(TraceEvent::kFirstUse)) return steady.process.log.kernel(each.call->subject);
  }
  return nullptr;
}

void load_early(Operations& operations) {
  for (Operation& each : operations) {
    each.took -= std::clamp(each.took, 0.0, static_cast<double>(each.call->stalled));
    if (!is_late_load(each)) continue;
    each.gap -= compiling_before(each);
    each.took = std::min(each.took, each.kind == Call::kernel ? kPlainLaunch : 0);
  }
}

}  // namespace

void propose_for_late_loads(const SteadyPhase& steady, Fixes& fixes) {
  Fix fix{.finding = {.kind = "late_load"}, .apply = load_early};
  std::map<std::uint32_t, double> by_step;
  const Operation* last_load = nullptr;
  const Operation* dearest = nullptr;
  double most_lost = -1;
  double compiling = 0;
  double stalled = 0;
  for (const Operation& each : steady.operations) {
    if (is_late_load(each)) last_load = &each;
    if (last_load == nullptr || (last_load != &each && each.call->stalled == 0)) continue;
    const double lost = last_load == &each ? each.took + compiling_before(each)
                                           : static_cast<double>(each.call->stalled);
    by_step[last_load->step] += lost;
    fix.sites.add(*last_load->call, lost / std::max(last_load->call->site_stands_for, 1U));
    compiling += compiling_before(each);
    stalled += static_cast<double>(each.call->stalled);
    if (lost > most_lost) dearest = last_load;
    most_lost = std::max(most_lost, lost);
  }
  if (dearest == nullptr) return;
  const std::uint32_t worst = dearest->step;
  const trace::KernelName* kernel = kernel_loaded_by(*dearest, steady);
  const bool is_compiled = compiling > stalled && compiling > by_step.at(worst) / 2;
  fix.finding.count = std::ranges::count_if(
      by_step, [&](const auto& each) { return each.second >= by_step.at(worst) / 100; });
  fix.finding.text = fmt::format(
      "Code is {} in {} after the first. Step {} loses {} to {}{}.",
      is_compiled ? "compiled and loaded" : "loaded", many(fix.finding.count, "step"), worst + 1,
      duration_text(by_step.at(worst)),
      kernel != nullptr ? "the kernel " + trace::short_kernel_name(kernel->symbol) : "it",
      stalled > by_step.at(worst) / 2 ? ", whose loading waits for the work of another stream"
                                      : "");
  fix.finding.advice =
      is_compiled
          ? advice_for(
                steady,
                {{"", "Compile each kernel once, before the steps begin, and keep its module."},
                 {"PyTorch",
                  "Warm up with every shape that the steps will have. cuDNN's attention compiles "
                  "for each length, unless you call torch.backends.cuda.enable_cudnn_sdp(False)."},
                 {"JAX",
                  "Warm up with every shape that the steps will have. jax_log_compiles shows what "
                  "is compiled."}})
          : "Run each kernel once before the steps begin, or set CUDA_MODULE_LOADING=EAGER.";
  fixes.push_back(std::move(fix));
}

}  // namespace graphbench::audit
