#include "analysis/audit/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/descriptive.h"

namespace graphbench::audit {
namespace {

void remove_calls_of(const GraphBuild& build, Operations& operations) {
  for (std::size_t place = build.begin; place < build.end; ++place) {
    Operation& each = operations[place];
    if (each.activity != HostActivity::building) continue;
    each.remove_call();
    // The gap before a capture is the step's own work, so it stays. The gap before an instantiation
    // or an update with no capture is spent making nodes, so it goes.
    if (place > build.begin || each.kind == Call::instantiate || each.kind == Call::update)
      each.gap = 0;
  }
}

double usual_launch_call(const Operations& operations) {
  std::vector<double> later_launches;
  for (const Operation& each : operations) {
    if (each.kind == Call::launch && !each.call->is_first_launch)
      later_launches.push_back(each.took);
  }
  return later_launches.empty() ? kPlainLaunch : median(std::move(later_launches));
}

}  // namespace

void shorten_gaps(const std::vector<bool>& is_unusual, Operations& operations) {
  // The gap before a step's first kernel may come from the end of the step before.
  std::vector<bool> is_touched = is_unusual;
  for (std::size_t step = 1; step < is_unusual.size(); ++step)
    is_touched[step] = is_unusual[step] || is_unusual[step - 1];
  std::vector<double> gaps(is_unusual.size());
  for (const Operation& each : operations) gaps[each.step] += each.gap;
  std::vector<double> of_usual;
  for (std::size_t step = 1; step < gaps.size(); ++step) {
    if (!is_touched[step] && (step + 1 == gaps.size() || !is_unusual[step + 1]))
      of_usual.push_back(gaps[step]);
  }
  if (of_usual.empty()) return;
  const double usual = median(std::move(of_usual));
  for (Operation& each : operations) {
    if (is_touched[each.step] && gaps[each.step] > usual) each.gap *= usual / gaps[each.step];
  }
}

void remove_builds(const std::vector<GraphBuild>& builds, Operations& operations) {
  std::set<std::uint64_t> built;
  std::vector<bool> is_unusual(operations.back().step + 1);
  for (const GraphBuild& build : builds) {
    is_unusual[operations[build.begin].step] = true;
    if (build.instantiation != nullptr) built.insert(build.instantiation->subject);
    remove_calls_of(build, operations);
  }
  const double usual = usual_launch_call(operations);
  for (Operation& each : operations) {
    if (each.kind == Call::destroy_graph ||
        (each.kind == Call::destroy_executable && built.contains(each.call->subject)))
      each.remove_call();
    if (!each.call->is_first_launch || !built.contains(each.call->subject)) continue;
    is_unusual[each.step] = true;
    each.took = std::min(each.took, usual);
    if (each.is_timed) each.correction = std::min(each.correction, 0.0);
  }
  shorten_gaps(is_unusual, operations);
}

Sites sites_of_builds(const SteadyPhase& steady, const std::vector<GraphBuild>& builds) {
  Sites captures;
  Sites others;
  for (const GraphBuild& build : builds) {
    for (std::size_t place = build.begin; place < build.end; ++place) {
      const Operation& each = steady.operations[place];
      if (each.kind == Call::begin_capture) captures.add(*each.call);
      if (each.kind == Call::instantiate) others.add(*each.call);
    }
  }
  return captures.weights.empty() ? others : captures;
}

std::string advice_for(const SteadyPhase& steady,
                       const std::map<std::string, std::string>& by_framework) {
  return by_framework.at(by_framework.contains(steady.framework()) ? steady.framework() : "");
}

std::string frequency_text(std::size_t count, std::size_t steps) {
  const double each = static_cast<double>(count) / static_cast<double>(steps);
  if (each < 0.9)
    return fmt::format("{} in {}", count == 1 ? "once" : many(count, "time"), many(steps, "step"));
  return each < 1.1 ? "once a step"
                    : fmt::format("{:.{}f} times a step", each,
                                  each < 10 && std::abs(each - std::round(each)) > 0.1 ? 1 : 0);
}

std::string many(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

}  // namespace graphbench::audit
