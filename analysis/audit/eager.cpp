// Work that is launched outside graphs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analysis/audit/fixes.h"
#include "support/descriptive.h"

namespace graphbench::audit {
namespace {

/// Eager operations in a row, which one graph could launch.
struct EagerRun {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::uint32_t step = 0;
  std::uint64_t kernels = 0;
  /// The kernels, and also the copies and memsets.
  std::uint64_t launches = 0;
};

struct StepContent {
  std::uint64_t kernels = 0;
  bool has_graph = false;
  /// It has no graph, or far more eager kernels than other steps have.
  bool falls_back = false;
};

std::vector<EagerRun> find_eager_runs(const Operations& operations) {
  // No framework takes this long to launch a kernel, so the program did something else.
  constexpr double kLongestDispatch = kMillisecond;
  constexpr std::uint64_t kFewestKernels = 3;
  // A few copies into a graph's inputs are usual.
  constexpr std::uint64_t kFewestCopies = 16;
  std::vector<EagerRun> runs;
  bool is_open = false;
  for (std::size_t place = 0; place < operations.size(); ++place) {
    const Operation& each = operations[place];
    const bool is_barrier =
        each.waits() || each.kind == Call::launch || each.activity == HostActivity::building;
    if (is_barrier || each.gap > kLongestDispatch || (is_open && runs.back().step != each.step))
      is_open = false;
    if (is_barrier || each.role != Operation::Role::work) continue;
    if (!std::exchange(is_open, true)) runs.push_back({place, place, each.step});
    runs.back().end = place + 1;
    ++runs.back().launches;
    runs.back().kernels += each.is_eager_kernel() ? 1 : 0;
  }
  std::erase_if(runs, [](const EagerRun& run) {
    return run.kernels < kFewestKernels && run.launches < kFewestCopies;
  });
  return runs;
}

/// Edits the run as if one graph launched it, with its first call standing for the graph's launch.
/// The gap before that call holds both the program's work and the framework's. The framework's
/// share is removed, and is taken to be the longest gap within the run.
void launch_as_graph(const EagerRun& run, Operations& operations) {
  double longest = 0;
  double all = 0;
  for (std::size_t place = run.begin + 1; place < run.end; ++place) {
    Operation& each = operations[place];
    longest = std::max(longest, each.gap);
    all += std::exchange(each.gap, 0);
    each.pause = std::min(each.pause, kPauseInGraph);
    if (each.activity == HostActivity::launching) each.took = 0;
  }
  Operation& first = operations[run.begin];
  first.pause = kPauseBeforeGraph;
  first.gap = std::max(first.gap - longest,
                       std::min(first.gap, all / static_cast<double>(run.end - run.begin)));
}

std::vector<StepContent> describe_steps(const SteadyPhase& steady) {
  std::vector<StepContent> steps(steady.steps());
  for (const Operation& each : steady.operations) {
    steps[each.step].kernels += each.is_eager_kernel() ? 1 : 0;
    steps[each.step].has_graph |= each.computes() && each.kind == Call::launch;
  }
  std::vector<double> beside_graphs;
  for (const StepContent& step : steps) {
    if (step.has_graph) beside_graphs.push_back(static_cast<double>(step.kernels));
  }
  const double few = beside_graphs.empty() ? 0 : quantile(std::move(beside_graphs), 0.05);
  for (StepContent& step : steps)
    step.falls_back = !step.has_graph || static_cast<double>(step.kernels) > 2 * few + 2;
  return steps;
}

/// Describes the calls that come between a step's first kernel and its last and cannot be captured.
std::string capture_obstacles_text(const SteadyPhase& steady, const std::vector<bool>& is_chosen) {
  std::map<std::string, std::size_t> found;
  std::map<std::string, std::size_t> pending;
  std::optional<std::uint32_t> computing;
  for (const Operation& each : steady.operations) {
    if (!is_chosen[each.step] || each.activity == HostActivity::building) continue;
    if (each.computes()) {
      for (const auto& [what, count] : pending) found[what] += computing == each.step ? count : 0;
      pending.clear();
      computing = each.step;
    } else if (each.waits() && each.activity == HostActivity::waiting) {
      pending["waits for the GPU"] = 1;
    } else if (each.kind >= Call::allocate && each.kind <= Call::pin &&
               each.call->info().places.stream < 0) {
      ++pending["allocates or frees memory"];
    }
  }
  const auto steps = static_cast<std::size_t>(std::ranges::count(is_chosen, true));
  std::vector<std::string> parts;
  for (const auto& [what, count] : found) {
    if (10 * count >= steps) parts.push_back(what + " " + frequency_text(count, steps));
  }
  if (parts.empty()) return "";
  return fmt::format(
      " A capture cannot include all of a step: in mid-step the host {}. The prediction is for "
      "graphs between those calls.",
      fmt::join(parts, ", and "));
}

std::string eager_text(const std::vector<StepContent>& steps, const std::vector<bool>& is_chosen,
                       std::uint64_t count, const char* noun, bool is_fallback) {
  const auto chosen = static_cast<std::size_t>(std::ranges::count(is_chosen, true));
  const auto first =
      static_cast<std::size_t>(std::ranges::find(is_chosen, true) - is_chosen.begin());
  std::size_t with_graphs = 0;
  for (std::size_t step = 0; step < steps.size(); ++step)
    with_graphs += is_chosen[step] && steps[step].has_graph ? 1 : 0;
  const bool has_graphs = 2 * with_graphs > chosen;
  if (!is_fallback && 10 * chosen > 9 * steps.size()) {
    return fmt::format(
        "{}: {} a step are launched one by one.",
        has_graphs ? "Part of each step is outside graphs" : "The steps use no graph",
        many((count + chosen / 2) / chosen, noun));
  }
  return fmt::format(
      "{} {}: {} are launched one by one.",
      first + chosen == steps.size() ? fmt::format("From step {} on, the steps", first + 1)
                                     : many(chosen, "step"),
      has_graphs ? "have work outside their graphs" : "use no graph", many(count, noun));
}

std::string eager_advice(const SteadyPhase& steady, bool is_fallback) {
  if (is_fallback) {
    return advice_for(
        steady,
        {{"", "Capture a graph for these steps too, or pad their input to a size that has one."},
         {"PyTorch",
          "Capture a graph for these steps too, or pad their input to a size that has one. Under "
          "torch.compile, TORCH_LOGS=perf_hints says why it skips graphs."}});
  }
  return advice_for(
      steady,
      {{"", "Capture these launches once, with cudaStreamBeginCapture, and launch the graph."},
       {"PyTorch",
        "Use torch.compile(mode=\"reduce-overhead\") or torch.cuda.graph, with tensors whose "
        "shapes stay the same."},
       {"JAX", "Put the whole step under one jax.jit, and its loops in lax.scan."},
       {"CuPy", "Capture these launches once, with Stream.begin_capture, and launch the graph."},
       {"Numba",
        "Merge these kernels, or launch them on one stream and capture that as a graph with "
        "cuda.core."}});
}

void propose_for_steps(const SteadyPhase& steady, const std::vector<StepContent>& steps,
                       std::vector<EagerRun> runs, bool falls_back, Fixes& fixes) {
  std::erase_if(runs,
                [&](const EagerRun& run) { return steps[run.step].falls_back != falls_back; });
  if (runs.empty()) return;
  Fix fix{.finding = {.kind = "eager"}, .sites = {.are_one_region = true}};
  std::vector<bool> is_chosen(steps.size());
  std::uint64_t kernels = 0;
  std::uint64_t launches = 0;
  for (const EagerRun& run : runs) {
    is_chosen[run.step] = true;
    kernels += run.kernels;
    launches += run.launches;
    for (std::size_t place = run.begin; place < run.end; ++place)
      fix.sites.add(*steady.operations[place].call);
  }
  const bool is_fallback = falls_back && std::ranges::any_of(steps, &StepContent::has_graph);
  for (std::size_t step = 0; is_fallback && step < steps.size(); ++step) {
    fix.steps += is_chosen[step] ? 1 : 0;
    fix.their_time +=
        is_chosen[step] ? static_cast<double>(steady.bounds[step + 1] - steady.bounds[step]) : 0;
  }
  fix.their_time /= static_cast<double>(std::max<std::size_t>(fix.steps, 1));
  fix.least_share = is_fallback ? kLeastShare : kLeastShareOfUsual;
  const bool is_of_kernels = 4 * kernels > launches;
  fix.finding.count = is_of_kernels ? kernels : launches;
  fix.finding.text = eager_text(steps, is_chosen, fix.finding.count,
                                is_of_kernels ? "kernel" : "small operation", is_fallback);
  fix.finding.advice =
      eager_advice(steady, is_fallback) + capture_obstacles_text(steady, is_chosen);
  fix.apply = [runs = std::move(runs), is_chosen, is_fallback](Operations& operations) {
    if (is_fallback) shorten_gaps(is_chosen, operations);
    for (const EagerRun& run : runs) launch_as_graph(run, operations);
  };
  fixes.push_back(std::move(fix));
}

}  // namespace

void propose_for_eager_work(const SteadyPhase& steady, Fixes& fixes) {
  const std::vector<StepContent> steps = describe_steps(steady);
  const std::vector<EagerRun> runs = find_eager_runs(steady.operations);
  for (const bool falls_back : {true, false})
    propose_for_steps(steady, steps, runs, falls_back, fixes);
}

}  // namespace graphbench::audit
