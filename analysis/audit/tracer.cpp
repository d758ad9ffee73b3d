// A profiler that is attached to the program, and slows its launches.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analysis/audit/fixes.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::audit {
namespace {

/// Returns the median launch call before the profiler attached, by the content of the graph.
/// Kernels share the key 0.
std::map<std::uint64_t, double> launch_times_before(const trace::CallLog& log,
                                                    Nanoseconds attached) {
  std::map<std::uint64_t, trace::Durations> calls;
  for (const trace::LoggedCall& call : log.calls()) {
    if (call.began < attached && call.flags == 0 && !call.is_first_launch &&
        (call.call() == Call::launch || call.call() == Call::kernel))
      calls[call.content].add(call.took());
  }
  std::map<std::uint64_t, double> medians;
  for (const auto& [content, durations] : calls) medians[content] = durations.median();
  return medians;
}

}  // namespace

void propose_for_tracer(const SteadyPhase& steady, Fixes& fixes) {
  const trace::CallLog& log = steady.process.log;
  const std::string injected =
      std::filesystem::path(value_in(steady.process.notes, kInjectionNote)).filename();
  if (injected.empty() && !steady.process.has_own_profiler) return;
  const auto attachment = std::ranges::find(log.calls(), Call::own_profiler, &TraceEvent::call);
  const Nanoseconds attached = attachment != log.calls().end() ? attachment->began : 0;
  const std::map<std::uint64_t, double> before = launch_times_before(log, attached);

  std::vector<std::pair<std::size_t, double>> usual_times;
  std::map<std::uint64_t, std::vector<double>> by_content;
  double traced = 0;
  double untraced = 0;
  for (std::size_t place = 0; place < steady.operations.size(); ++place) {
    const Operation& each = steady.operations[place];
    if (!each.computes() || each.call->began < attached || each.call->is_first_launch ||
        each.activity != HostActivity::launching)
      continue;
    usual_times.emplace_back(
        place, before.contains(each.call->content) ? before.at(each.call->content) : kPlainLaunch);
    by_content[each.call->content].push_back(each.took);
    untraced += usual_times.back().second;
  }
  // Each graph's calls count at their median, since one pause inside a call would raise a mean.
  for (const auto& [content, times] : by_content)
    traced += median(times) * static_cast<double>(times.size());
  // A host that changes speed can by itself make a call 1.7 times as slow, so a finding needs 2.
  if (traced <= 2 * untraced) return;
  const auto launches = static_cast<double>(usual_times.size());
  // No step is predicted, because what the profiler costs on the GPU is not known.
  Fix fix{.finding = {.kind = "tracer", .count = usual_times.size()}, .predicts = false};
  fix.finding.text =
      fmt::format("{} is attached: a launch call takes {}, and about {} without it.",
                  injected.empty() ? "A profiler that uses libcupti" : "The tracer " + injected,
                  duration_text(traced / launches), duration_text(untraced / launches));
  if (!injected.empty()) fix.finding.where = "InitializeInjection, in " + injected;
  if (attached != 0) fix.sites.add(*attachment);
  fix.finding.advice =
      !injected.empty()
          ? "Unset CUDA_INJECTION64_PATH, or have the tracer sample only some processes."
          : advice_for(steady,
                       {{"", "Call cuptiFinalize when the profile ends. Stopping is not enough."},
                        {"PyTorch",
                         "Set TEARDOWN_CUPTI=1, so that torch.profiler detaches when it ends. With "
                         "an old CUPTI that can crash, so try it under --soak."}});
  fix.apply = [usual_times = std::move(usual_times)](Operations& operations) {
    for (const auto& [place, usual] : usual_times)
      operations[place].took = std::min(operations[place].took, usual);
  };
  fixes.push_back(std::move(fix));
}

}  // namespace graphbench::audit
