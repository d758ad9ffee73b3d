#include "analysis/audit/examination.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/audit/fixes.h"
#include "analysis/audit/simulation.h"
#include "analysis/audit/start_findings.h"
#include "support/descriptive.h"
#include "support/display.h"

namespace graphbench::audit {
namespace {

/// Returns the fixes that are worth reporting, each with what it gains alone. A fix that gains
/// little once the larger ones have been made has the same cause as they do, and is left out.
Fixes choose_fixes(const SteadyPhase& steady, double& gain_of_all) {
  Fixes proposed;
  for (const auto propose : kFindingKinds) propose(steady, proposed);
  const double unfixed = simulated_duration(steady.operations);
  const auto with_fix = [](Operations operations, const Fix& fix) {
    fix.apply(operations);
    return operations;
  };
  for (Fix& fix : proposed)
    fix.finding.lost = std::clamp(unfixed - simulated_duration(with_fix(steady.operations, fix)),
                                  0.0, steady.duration());
  std::ranges::stable_sort(proposed, std::greater(),
                           [](const Fix& fix) { return fix.finding.lost; });

  Fixes chosen;
  Operations so_far = steady.operations;
  gain_of_all = 0;
  for (Fix& fix : proposed) {
    if (fix.finding.lost < fix.least_share * steady.duration()) continue;
    Operations fixed = with_fix(so_far, fix);
    const double gain = unfixed - simulated_duration(fixed);
    if (fix.least_share > 0 && gain - gain_of_all < kLeastShare * steady.duration()) continue;
    if (!fix.shares_its_time) {
      so_far = std::move(fixed);
      gain_of_all = gain;
    }
    chosen.push_back(std::move(fix));
  }
  return chosen;
}

std::vector<StepGroup> chart_of(const SteadyPhase& steady) {
  constexpr std::size_t kMostGroups = 200;
  const std::size_t size = (steady.steps() + kMostGroups - 1) / kMostGroups;
  std::vector<double> times;
  for (std::size_t step = 0; step < steady.steps(); ++step)
    times.push_back(static_cast<double>(steady.bounds[step + 1] - steady.bounds[step]));
  std::vector<StepGroup> groups;
  for (std::size_t first = 0; first < times.size(); first += size) {
    const auto part = std::span(times).subspan(first, std::min(size, times.size() - first));
    groups.push_back({mean(part), std::ranges::max(part)});
  }
  // A wait for earlier steps' work is long too, and is no stall.
  const double stall = 5 * mean(times);
  for (const Operation& each : steady.operations)
    groups[each.step / size].stalls |=
        each.activity != HostActivity::building && each.gap + each.took > stall;
  for (const GraphBuild& build : steady.builds)
    groups[steady.operations[build.end - 1].step / size].builds = true;
  return groups;
}

void describe_step(const SteadyPhase& steady, Audit& audit) {
  // The steps whose calls were kept stand for all.
  const double scale = audit.step / steady.duration();
  const TimeSpent spent = time_spent(steady.operations, steady.duration());
  std::ranges::transform(spent.host, audit.account.begin(),
                         [&](double time) { return std::max(time, 0.0) * scale; });
  double eager = 0;
  double in_graphs = 0;
  std::ptrdiff_t untimed_balance = 0;
  for (const Operation& each : steady.operations) {
    if (!each.computes()) continue;
    const trace::GraphContent* graph =
        each.kind == Call::launch ? steady.graph_of(*each.call) : nullptr;
    (each.is_eager_kernel() ? eager : in_graphs) +=
        graph != nullptr ? std::max(graph->nodes[0], 1U) : 1;
    untimed_balance += each.is_timed ? -1 : 9;
  }
  audit.in_graphs = in_graphs / std::max(eager + in_graphs, 1.0);
  // The GPU's busy time is reported only if over nine launches in ten have a measured time.
  if (untimed_balance < 0) audit.gpu_busy = spent.gpu * scale;
  audit.chart = chart_of(steady);
}

/// The first and the last step are left out, as they are from the slowest step.
LongestDelay longest_delay(const SteadyPhase& steady, const FindSourceLines& find_lines) {
  const auto delay_of = [&](const Operation& each) {
    const bool counts = each.step > 0 && each.step + 1 < steady.steps();
    return counts ? std::max(each.gap, static_cast<double>(each.call->took())) : 0;
  };
  const Operation& worst = *std::ranges::max_element(steady.operations, {}, delay_of);
  const double time = delay_of(worst);
  if (time < kLongDelay) return {time};
  Sites sites;
  sites.add(*worst.call);
  return {time,
          fmt::format("Step {} loses {} {} {}, at {}.",
                      steady.process.steps->count - steady.steps() + worst.step + 1,
                      duration_text(time), time == worst.gap ? "on the host before" : "in",
                      worst.call->info().name, place_text(sites, steady.process.log, find_lines))};
}

Audit with_steps(Audit audit, const SteadyPhase& steady, const FindSourceLines& find_lines) {
  audit.steps = steady.process.steps->count;
  audit.step = steady.process.steps->mean();
  describe_step(steady, audit);
  audit.longest_delay = longest_delay(steady, find_lines);
  const auto step_after = [&](double gain) { return audit.step * (1 - gain / steady.duration()); };
  double gain_of_all = 0;
  for (const Fix& fix : choose_fixes(steady, gain_of_all)) {
    AuditFinding& finding = audit.findings.emplace_back(fix.finding);
    if (fix.predicts && audit.gpu_busy) finding.predicted_step = step_after(finding.lost);
    if (finding.predicted_step && finding.lost < fix.their_time * static_cast<double>(fix.steps)) {
      finding.text += fmt::format(
          " They take {}, and as graphs would take about {}.", duration_text(fix.their_time),
          duration_text(fix.their_time - finding.lost / static_cast<double>(fix.steps)));
    }
    finding.lost *= audit.step * static_cast<double>(audit.steps) / steady.duration();
    if (finding.where.empty())
      finding.where = place_text(fix.sites, steady.process.log, find_lines);
  }
  if (gain_of_all > 0 && audit.gpu_busy) audit.predicted_step = step_after(gain_of_all);
  if (steady.bounds.front() > steady.process.steps->began) {
    audit.notes.push_back(
        fmt::format("the findings are from the last {}, and their counts are of those",
                    many(steady.steps(), "step")));
  }
  return audit;
}

std::vector<CallPlace> places_of_counts(const trace::ProcessSummary& process,
                                        const FindSourceLines& find_lines,
                                        const ReadSourceLine& read_line) {
  const trace::CountedSteps steps(process, /*was_stopped=*/false);
  std::vector<CallPlace> places;
  for (const CountedInfo& counted : kCounts) {
    Sites sites;
    double calls = 0;
    for (const trace::LoggedCall& call : process.log.calls()) {
      if (!steps.holds(call) || !trace::is_counted_as(counted.which, call)) continue;
      sites.add(call);
      ++calls;
    }
    for (CallPlace& place : call_places(sites, process.log, find_lines, read_line)) {
      place.of = counted.key;
      place.per_step *= calls / static_cast<double>(steps.count);
      places.push_back(std::move(place));
    }
  }
  return places;
}

/// They are worded for the audit of another rank, whose steps lose no time by them.
std::vector<AuditFinding> leaks_of(const Audit& audit, const trace::Rank& rank) {
  std::vector<AuditFinding> leaks;
  for (AuditFinding each : audit.findings) {
    if (each.kind != "leak") continue;
    each.text = fmt::format("In rank {}: {}", rank.number, each.text);
    each.lost = 0;
    leaks.push_back(std::move(each));
  }
  return leaks;
}

/// Orders ranks by their worst finding, and then by the time in which they do not wait. Ranks that
/// work together have the same step, and the one that waits least holds up the others.
std::pair<double, double> loss_of(const Audit& audit) {
  const double waiting = audit.account.at(static_cast<std::size_t>(HostActivity::waiting));
  return {audit.findings.empty() ? -1 : audit.findings.front().lost, audit.step - waiting};
}

}  // namespace

Audit examine(const Evidence& evidence, const FindSourceLines& find_lines,
              const ReadSourceLine& read_line) {
  const std::vector<trace::Rank> ranks = evidence.ranks();
  if (ranks.empty()) return {};
  const Audit of_start = examine_start(evidence, find_lines);
  Audit worst = of_start;
  const trace::Rank* chosen = ranks.data();
  std::vector<AuditFinding> leaks;
  for (const trace::Rank& rank : ranks) {
    if (!rank.process->steps) continue;
    const SteadyPhase steady(*rank.process, evidence.work_times(rank));
    if (steady.operations.empty()) continue;
    Audit audit = with_steps(of_start, steady, find_lines);
    if (leaks.empty()) leaks = leaks_of(audit, rank);
    if (worst.steps > 0 && loss_of(audit) <= loss_of(worst)) continue;
    worst = std::move(audit);
    chosen = &rank;
  }
  // A leak may cost no time, and must not be hidden by another rank's loss.
  if (leaks_of(worst, *chosen).empty())
    std::ranges::move(leaks, std::back_inserter(worst.findings));
  if (worst.steps > 0 && read_line)
    worst.places = places_of_counts(*chosen->process, find_lines, read_line);
  if (worst.steps > 0 && ranks.size() > 1)
    worst.notes.push_back(fmt::format("this is rank {} of {}, and no other loses more",
                                      chosen->number, ranks.size()));
  if (worst.steps == 0 && evidence.has_steps())
    worst.notes.emplace_back(
        "the steps have no CUDA call, or so many calls follow them that theirs were not kept");
  return worst;
}

}  // namespace graphbench::audit
