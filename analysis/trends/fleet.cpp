#include "analysis/trends/fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/compare/rules.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

using Status = Node::Status;

constexpr std::size_t kFewestNodes = 3;
/// The chance of any false outlier in a group whose spread is normal.
constexpr double kFalseOutlierLevel = 0.01;

struct Member {
  const RunDigest* digest;
  Node* node;
  bool has_been_compared = false;
};

std::string hardware_of(const Run& run) {
  const std::string gpu = run.fact(kGpuNameKey);
  const std::string cpu = run.fact(kCpuModelKey);
  return fmt::format("{}{}, {}", gpu.empty() ? "unknown GPU" : gpu,
                     run.fact(kMigKey) == "enabled" ? " (MIG)" : "",
                     cpu.empty() ? "unknown CPU" : cpu);
}

/// Healthy machines differ by 7% where the GPU sets the pace, and by up to 33% where the host does.
/// A group that happens to be tight must not turn that into an alarm.
double least_outlier(Pace pace) {
  return pace == Pace::device ? 1.15 : kOtherGpuRatio;
}

void add_problem(Node& node, Status status, Node::Problem problem) {
  node.status = std::min(node.status, status);
  node.problems.push_back(std::move(problem));
}

void judge_own_outcomes(const Member& member, const Policy& policy) {
  const RunDigest& digest = *member.digest;
  if (!digest.run.is_complete()) {
    add_problem(*member.node, digest.rows.empty() ? Status::failed : Status::not_judged,
                {"", "the run is incomplete: " + digest.run.fact(kIncompleteReasonKey)});
  }
  for (const auto& [name, row] : digest.rows) {
    if (row.failed == 0 || policy.known_failure(name)) continue;
    add_problem(*member.node, Status::failed,
                {name, fmt::format("{} of {} failed: {}", row.failed,
                                   counted(row.failed + row.measured, "sample"), row.message)});
  }
}

/// The deviation of the logarithms, from their median distance to the centre.
double robust_spread(std::vector<double> times, double centre) {
  constexpr double kToDeviations = 1.4826;
  for (double& time : times) time = std::abs(std::log(time / centre));
  return kToDeviations * median(times);
}

void judge_row(const std::string& name, const Metric& metric, std::vector<Member>& group,
               const Policy& policy, double deviations) {
  std::vector<double> times;
  std::vector<double> highs;
  std::vector<double> slowest;
  for (const Member& member : group) {
    const RowDigest* row = member.digest->find_timed(name);
    if (row == nullptr) continue;
    times.push_back(row->time.median);
    highs.push_back(row->time.high);
    slowest.push_back(row->slowest);
  }
  if (times.empty()) return;
  const double centre = median(times);
  const double usual_slowest = quantile(slowest, times.size() < kFewestNodes ? 0 : 0.5);
  const double least =
      std::max(least_outlier(metric.pace), policy.ratio_limit(name, metric, centre));
  // Some rows have a slow mode, which most nodes show now and then and a healthy one may stay in.
  const double least_time = std::max(centre * least, median(highs) * std::sqrt(least));
  double limit = std::exp(deviations * robust_spread(times, centre));
  // A few nodes say little of the spread, and one slow node widens it.
  constexpr std::size_t kLargeGroup = 8;
  if (times.size() < kLargeGroup) limit = std::min(limit, std::pow(least, 1.5));
  const bool is_compared = times.size() >= kFewestNodes && metric.gating == Gating::threshold;

  for (Member& member : group) {
    const RowDigest* row = member.digest->find_timed(name);
    if (row == nullptr) {
      if (member.digest->find(name) == nullptr && 2 * times.size() > group.size()) {
        add_problem(*member.node, Status::failed,
                    {name, "absent or skipped, although most of its group measured it"});
      }
      continue;
    }
    member.has_been_compared |= is_compared;
    const double ratio = row->time.median / centre;
    if (is_compared && ratio > limit && row->time.low > least_time) {
      add_problem(
          *member.node, Status::outlier,
          {name,
           fmt::format("{} against the group's {}: {}", value_text(metric.unit, row->time.median),
                       value_text(metric.unit, centre), change_text(ratio, metric.unit)),
           ratio});
    } else if (metric.gating != Gating::none && is_stall(row->slowest, usual_slowest)) {
      add_problem(*member.node, Status::outlier,
                  {name,
                   fmt::format("stalls for up to {}, against the group's {}",
                               duration_text(row->slowest), duration_text(usual_slowest)),
                   row->slowest / usual_slowest});
    }
  }
}

/// The values that more than half of the group share, counting absence as a value.
Run usual_setup(const std::vector<Member>& group) {
  std::map<std::string, std::map<std::string, std::size_t>> counts;
  for (const Member& member : group) {
    for (const auto& [key, value] : member.digest->run.context) ++counts[key][value];
  }
  Run usual;
  for (const auto& [key, values] : counts) {
    std::size_t present = 0;
    for (const auto& [value, count] : values) {
      present += count;
      if (2 * count > group.size()) usual.context[key] = value;
    }
    if (2 * present < group.size()) usual.context[key] = "";
  }
  return usual;
}

void judge_group(std::vector<Member>& group, const Policy& policy) {
  std::vector<const RunDigest*> runs;
  for (const Member& member : group) {
    judge_own_outcomes(member, policy);
    runs.push_back(member.digest);
  }
  const auto metrics = metrics_by_name(runs);
  constexpr double kNormal = 1e6;
  const double deviations = critical_value(
      kFalseOutlierLevel / static_cast<double>(group.size() * (metrics.size() + 1)), kNormal);
  for (const auto& [name, metric] : metrics) judge_row(name, metric, group, policy, deviations);

  const Run usual = usual_setup(group);
  for (const Member& member : group) {
    Node& node = *member.node;
    if (!member.has_been_compared && node.status == Status::healthy) {
      add_problem(
          node, Status::not_judged,
          {"", fmt::format("fewer than {} nodes with this hardware have its times", kFewestNodes)});
    }
    if (node.status == Status::healthy) continue;
    std::ranges::stable_sort(node.problems, std::greater(), [](const Node::Problem& each) {
      return each.ratio.value_or(INFINITY);
    });
    node.differences = find_differences(usual, member.digest->run);
    std::erase_if(node.differences, [&](const Difference& each) {
      return !usual.context.contains(each.key) || each.key == kHostNameKey ||
             each.key == kGpuUuidKey || each.key == kGpuAddressKey;
    });
  }
}

std::pair<Gate, std::string> conclusion(const std::vector<Node>& nodes) {
  if (nodes.empty()) return {Gate::cannot_judge, "there is no run to judge"};
  const auto count = [&](Status status) {
    return std::ranges::count(nodes, status, &Node::status);
  };
  const std::string tally =
      fmt::format("{} failed, {}, {} not judged, {} healthy", count(Status::failed),
                  counted(count(Status::outlier), "outlier"), count(Status::not_judged),
                  count(Status::healthy));
  if (count(Status::failed) + count(Status::outlier) > 0) return {Gate::fail, tally};
  return {count(Status::not_judged) > 0 ? Gate::cannot_judge : Gate::pass, tally};
}

}  // namespace

Fleet judge_fleet(const std::vector<RunDigest>& runs, const Policy& policy) {
  Fleet fleet;
  fleet.nodes.reserve(runs.size());  // the members point into it
  std::map<std::string, std::vector<Member>> by_hardware;
  for (const RunDigest& digest : runs) {
    Node& node = fleet.nodes.emplace_back(
        Node{digest.name, digest.run.fact(kHostNameKey), digest.run.fact(kGpuUuidKey)});
    by_hardware[hardware_of(digest.run)].push_back({&digest, &node});
  }
  for (auto& [hardware, members] : by_hardware) {
    for (const Member& member : members) member.node->group = fleet.groups.size();
    fleet.groups.push_back({hardware, members.size()});
    judge_group(members, policy);
  }
  std::ranges::stable_sort(fleet.nodes, {}, [](const Node& node) {
    return std::pair(node.status,
                     node.problems.empty() ? 0 : -node.problems.front().ratio.value_or(0));
  });
  std::tie(fleet.gate, fleet.reason) = conclusion(fleet.nodes);
  return fleet;
}

std::string_view status_name(Status status) {
  constexpr std::array<std::string_view, 4> kNames = {"failed", "outlier", "not_judged", "healthy"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace graphbench
