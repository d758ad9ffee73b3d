#pragma once

#include "analysis/audit/places.h"
#include "analysis/audit/steady_phase.h"

namespace graphbench::audit {

/// A finding must lose this share of the steady phase.
inline constexpr double kLeastShare = 0.03;
/// A finding must lose this larger share if healthy programs do the same thing, such as eager work
/// in every step.
inline constexpr double kLeastShareOfUsual = 0.1;

/// Something that may be wrong with the steps, and the edit that puts it right.
struct Fix {
  /// The proposer sets its kind, count, text and advice. It also sets `where` if there are no
  /// sites.
  AuditFinding finding;
  Sites sites;
  /// Edits the operations as the fix would. Other fixes may have edited them already.
  std::function<void(Operations&)> apply;
  /// The share of the steady phase that it must lose to be reported. With 0 it is always reported.
  double least_share = kLeastShare;
  /// Whether the simulated step after the edit can be given as a prediction for the fixed program.
  bool predicts = true;
  /// If set, another fix that gains the same time as this one is still reported.
  bool shares_its_time = false;
  /// If it concerns only some of the steps: how many, and their mean time.
  std::size_t steps = 0;
  double their_time = 0;
};

using Fixes = std::vector<Fix>;

void propose_for_leaks(const SteadyPhase& steady, Fixes& fixes);
void propose_for_tracer(const SteadyPhase& steady, Fixes& fixes);
void propose_for_failed_updates(const SteadyPhase& steady, Fixes& fixes);
void propose_for_rebuilds(const SteadyPhase& steady, Fixes& fixes);
void propose_for_late_loads(const SteadyPhase& steady, Fixes& fixes);
void propose_for_slow_calls(const SteadyPhase& steady, Fixes& fixes);
void propose_for_eager_work(const SteadyPhase& steady, Fixes& fixes);
void propose_for_waits(const SteadyPhase& steady, Fixes& fixes);

/// Of two findings that lose the same time, the earlier comes first.
inline constexpr std::array kFindingKinds = {propose_for_leaks,          propose_for_tracer,
                                             propose_for_failed_updates, propose_for_rebuilds,
                                             propose_for_late_loads,     propose_for_slow_calls,
                                             propose_for_eager_work,     propose_for_waits};

// What the kinds have in common.

/// Takes these builds out of the steps, with the uploads and the destructions that follow from
/// them.
void remove_builds(const std::vector<GraphBuild>& builds, Operations& operations);
/// A framework does extra work on the host around a capture, or around a step that has no graph.
/// This cuts the host's own work in those steps, and in the step after each, to that of a usual
/// step.
void shorten_gaps(const std::vector<bool>& is_unusual, Operations& operations);
Sites sites_of_builds(const SteadyPhase& steady, const std::vector<GraphBuild>& builds);

/// Returns the advice for the program's framework, or else the general advice under the key "".
std::string advice_for(const SteadyPhase& steady,
                       const std::map<std::string, std::string>& by_framework);

/// "once a step", "20 times a step", or "12 times in 400 steps".
std::string frequency_text(std::size_t count, std::size_t steps);

/// "11,000 kernels".
std::string many(std::uint64_t count, std::string_view noun);

/// The key that has the largest value. There must be one.
template <typename Map>
const auto& commonest(const Map& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace graphbench::audit
