// Queries, allocations and the like that the steps repeat.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/audit/fixes.h"
#include "support/display.h"

namespace graphbench::audit {
namespace {

bool is_query(const Operation& operation) {
  return operation.kind == Call::query;
}

/// An allocation in stream order comes from a pool and is meant for use in a loop. It counts only
/// if it was slow, which shows that the pool had to grow or shrink.
bool is_allocation(const Operation& operation) {
  return operation.kind >= Call::allocate && operation.kind <= Call::unload &&
         (operation.call->info().places.stream < 0 || operation.took > 10 * kPlainLaunch);
}

std::string slow_call_advice(const SteadyPhase& steady, Call kind) {
  if (kind == Call::query) return "Ask once, before the steps begin, and keep the answer.";
  if (kind == Call::pin) return "Pin one buffer before the steps begin, and reuse it.";
  return advice_for(steady, {{"",
                              "Make these once and reuse them. Memory can also come from "
                              "cudaMallocAsync, if its pool has a release threshold."},
                             {"PyTorch",
                              "Leave out torch.cuda.empty_cache(). If the sizes of tensors vary, "
                              "set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."},
                             {"CuPy", "Keep CuPy's memory pool, and leave out free_all_blocks()."},
                             {"Numba",
                              "Pass device arrays that are made once. Numba allocates and copies a "
                              "NumPy array at each launch."}});
}

void propose_for_calls(const SteadyPhase& steady, bool (*is_wanted)(const Operation&),
                       Fixes& fixes) {
  constexpr std::size_t kMostNamed = 2;
  Fix fix{.finding = {.kind = "slow_call"}};
  std::vector<std::size_t> places;
  std::map<FunctionId, double> times;
  std::map<FunctionId, std::size_t> counts;
  for (std::size_t place = 0; place < steady.operations.size(); ++place) {
    const Operation& each = steady.operations[place];
    if (each.step == 0 || each.activity == HostActivity::building || !is_wanted(each)) continue;
    places.push_back(place);
    times[each.call->function] += each.took;
    ++counts[each.call->function];
    fix.sites.add(*each.call, each.took);
  }
  if (places.empty()) return;
  fix.finding.count = places.size();
  fix.finding.advice = slow_call_advice(steady, kDriverFunctions.at(commonest(times)).call);
  const double least = times.at(commonest(times)) / 10;
  std::vector<std::string> parts;
  while (!times.empty() && parts.size() < kMostNamed && times.at(commonest(times)) >= least) {
    const FunctionId function = commonest(times);
    parts.push_back(
        fmt::format("{} {}, for {} each", kDriverFunctions.at(function).name,
                    frequency_text(counts[function], steady.steps()),
                    duration_text(times[function] / static_cast<double>(counts[function]))));
    times.erase(function);
  }
  fix.finding.text = fmt::format("The host calls {}.", fmt::join(parts, ", and "));
  fix.apply = [places = std::move(places)](Operations& operations) {
    for (const std::size_t place : places) operations[place].remove_call();
  };
  fixes.push_back(std::move(fix));
}

}  // namespace

void propose_for_slow_calls(const SteadyPhase& steady, Fixes& fixes) {
  propose_for_calls(steady, is_query, fixes);
  propose_for_calls(steady, is_allocation, fixes);
}

}  // namespace graphbench::audit
