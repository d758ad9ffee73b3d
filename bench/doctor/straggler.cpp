// A rank of a launched program that starts later than the others.
#include <fmt/format.h>

#include "bench/doctor/causes.h"
#include "support/descriptive.h"

namespace graphbench::doctor {

std::optional<Straggler> find_straggler(const Evidence& evidence, const Start& start) {
  const std::vector<ProcessStart>& all = start.processes;
  const auto is_rank = [](const ProcessStart& each) { return each.is_launched_rank && each.ready; };
  if (all.size() < 2 || !std::ranges::all_of(all, is_rank)) return std::nullopt;
  const ProcessStart& last = *std::ranges::max_element(all, {}, &ProcessStart::ready);
  const auto lateness = [&](const auto& time_of) {
    std::vector<double> others;
    for (const ProcessStart& each : all) {
      if (&each != &last) others.push_back(static_cast<double>(time_of(each)));
    }
    return time_of(last) - static_cast<Nanoseconds>(median(others));
  };
  const Nanoseconds late = lateness([](const ProcessStart& each) { return *each.ready; });
  // Contexts are made in turn, so the last of many ranks is always behind the middle one.
  const Nanoseconds in_turn = evidence.slow * (std::ssize(all) - 2) / 4;
  if (late <= evidence.slow + in_turn) return std::nullopt;
  return Straggler{last.rank, late,
                   lateness([](const ProcessStart& each) { return each.before_driver; })};
}

Conclusion check_straggler(const SlowPhases& slow_phases) {
  const Evidence& evidence = slow_phases.evidence;
  const std::optional<Straggler> first = find_straggler(evidence, evidence.starts.front());
  if (!first) return {};
  Starts starts = timed_starts(evidence, Experiment::again);
  starts.push_back(&evidence.starts.front());
  const auto times = std::ranges::count_if(starts, [&](const Start* start) {
    const std::optional<Straggler> found = find_straggler(evidence, *start);
    return found && found->rank == first->rank;
  });
  const bool is_before_driver = 2 * first->before_driver > first->late;
  return Finding{
      .basis = Basis::shown,
      .summary = fmt::format("Rank {} is ready later than the others, which have to wait for it",
                             first->rank),
      .lost = first->late,
      .evidence =
          {fmt::format(
               "it had its context {} after the others, and had called cuInit {} after them",
               time_text(first->late), time_text(std::max<Nanoseconds>(first->before_driver, 0))),
           fmt::format("it was late in {} of {}", times, counted(starts.size(), "plain start"))},
      .fix =
          is_before_driver
              ? "Look at what that rank does before it starts CUDA, such as downloads, and at the "
                "CPUs that it is bound to"
              : "Run doctor with --device for that rank's GPU, and look at what the rank does "
                "between cuInit and its first use of the GPU"};
}

}  // namespace graphbench::doctor
