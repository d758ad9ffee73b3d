#include "analysis/trends/fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/compare/harm.h"
#include "analysis/compare/shift.h"
#include "analysis/trends/fleet_presence.h"
#include "model/program.h"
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
  bool shares_gpu = !digest->gpu_users.lasting.empty();

  /// Records a problem for the node, unless the policy allows it.
  void add(const RowRules& rules, const Judgement& found, std::optional<double> ratio = {}) const {
    if (rules.relaxed(found).gate == Gate::pass) return;
    Status status = found.verdict == Verdict::regressed ? Status::outlier : Status::failed;
    if (found.gate == Gate::cannot_judge) status = Status::not_judged;
    node->add_problem(status, {rules.name, found.reason, ratio, found.rule});
  }
};

std::string hardware_of(const Run& run) {
  const std::string gpu = run.fact(kGpuNameKey);
  const std::string cpu = run.fact(kCpuModelKey);
  return fmt::format("{}{}, {}", gpu.empty() ? "unknown GPU" : gpu,
                     run.fact(kMigKey) == "enabled" ? " (MIG)" : "",
                     cpu.empty() ? "unknown CPU" : cpu);
}

/// The least ratio that can be an outlier. Healthy machines differ by 7% in device-paced rows, and
/// by up to 33% in host-bound ones. A group whose nodes happen to agree closely must not turn that
/// into an alarm.
double least_outlier(Pace pace) {
  return pace == Pace::device ? 1.15 : kOtherGpuRatio;
}

/// A user's program may fail now and then on every node. A node is not blamed if it fails in the
/// same ways as the others, and no more often.
bool fails_like_the_others(const RowRules& rules, const Member& member,
                           const std::vector<Member>& group) {
  const Failures& own = member.digest->find(rules.name)->failures;
  Failures others;
  for (const Member& other : group) {
    const RowDigest* row = other.node != member.node ? other.digest->find(rules.name) : nullptr;
    if (row == nullptr) continue;
    others.count = {others.count.failed + row->failures.count.failed,
                    others.count.trials + row->failures.count.trials};
    others.causes.insert(row->failures.causes.begin(), row->failures.causes.end());
  }
  return others.count.failed < others.count.trials &&
         find_worse_failures(rules, others, own, group.size()).value_or(Judgement()).gate ==
             Gate::pass;
}

void judge_own_outcomes(const Member& member, const std::vector<Member>& group,
                        const Policy& policy) {
  const RunDigest& digest = *member.digest;
  if (!digest.run.is_complete()) {
    member.node->add_problem(
        digest.rows.empty() ? Status::failed : Status::not_judged,
        {"", "the run is incomplete: " + digest.run.fact(kIncompleteReasonKey)});
  }
  for (const auto& [name, row] : digest.rows) {
    if (row.failures.count.failed == 0 || policy.known_failure(name)) continue;
    const RowRules rules{name, *row.metric, policy};
    if (row.metric->is_of_program() && fails_like_the_others(rules, member, group)) continue;
    member.add(rules,
               {Verdict::failed, Gate::fail,
                fmt::format("{} of {} failed: {}", row.failures.count.failed,
                            counted(row.failures.count.trials, "sample"), row.failures.message),
                Rule::new_failure});
  }
}

/// The deviation of the logarithms, from their median distance to the centre.
double robust_spread(std::vector<double> times, double centre) {
  constexpr double kToDeviations = 1.4826;
  for (double& time : times) time = std::abs(std::log(time / centre));
  return kToDeviations * median(times);
}

/// Compares each node's figure for one row with its group's.
class GroupRow {
 public:
  GroupRow(const RowRules& rules, const std::vector<Member>& group, double deviations)
      : rules_(rules), group_size_(group.size()) {
    std::vector<std::pair<double, const RowSummary*>> by_time;
    for (const Member& member : group) {
      const RowDigest* row = member.digest->find_timed(rules.name);
      if (row == nullptr) continue;
      measurer_ = member.digest;
      sharing_nodes_ += member.shares_gpu ? 1 : 0;
      by_time.emplace_back(row->time.median, row);
    }
    nodes_ = by_time.size();
    if (nodes_ == 0) return;
    std::ranges::stable_sort(by_time, {}, [](const auto& each) { return each.first; });
    std::vector<double> times;
    std::vector<const RowSummary*> rows;
    for (const auto& [time, row] : by_time) {
      times.push_back(time);
      rows.push_back(row);
    }
    usual_ = typical_row(rows);
    centre_ = median(times);
    spread_ = robust_spread(times, centre_);
    least_ = std::max(least_outlier(rules.metric.pace), rules.limit(centre_));
    at_least_ = rows[(nodes_ - 1) / 2]->readings;
    for (Reading& each : at_least_) each.time_ns *= least_;
    least_ratio_ = std::exp(deviations * spread_);
    // A small group gives a poor estimate of the spread, and one slow node widens it, so the bar is
    // capped.
    constexpr std::size_t kLargeGroup = 8;
    if (nodes_ < kLargeGroup) least_ratio_ = std::min(least_ratio_, std::pow(least_, 1.5));
  }

  [[nodiscard]] bool is_compared() const {
    return nodes_ >= kFewestNodes && rules_.metric.gating == Gating::threshold;
  }

  /// See Sensitivity.
  [[nodiscard]] double detectable() const {
    const double margin = Shift(rules_.metric, at_least_, at_least_, {}).margin(kTail);
    return std::max(least_ratio_, least_ * std::exp(margin)) * std::exp(kNineInTen * spread_);
  }

  void judge(const Member& member) const {
    if (nodes_ == 0) return;
    const RowDigest* row = member.digest->find(rules_.name);
    if (row == nullptr) return judge_absence(member);
    if (row->times.empty()) return;
    member.node->has_been_compared |= is_compared();
    const Unit unit = rules_.metric.unit;
    // No two nodes have the same processes, so only whether they have any is compared.
    OtherCauses others{
        .is_gpu_shared = may_sharing_explain(
            rules_.metric, member.shares_gpu != (2 * sharing_nodes_ > nodes_), member.shares_gpu)};
    const double ratio = row->time.median / centre_;
    if (is_compared() && ratio > least_ratio_ &&
        Shift(rules_.metric, at_least_, row->readings, {}).is_slower(0, kTail) == Slower::yes) {
      Judgement slower{
          Verdict::regressed, Gate::fail,
          fmt::format("{} against the group's {}: {}", value_text(unit, row->time.median),
                      value_text(unit, centre_), change_text(ratio, unit)),
          Rule::slower};
      if (const auto other = others.explaining(rules_.metric.pace, ratio, least_ratio_))
        slower = {Verdict::inconclusive, Gate::cannot_judge, slower.reason + ", but " + *other,
                  Rule::slower};
      if (rules_.relaxed(slower).gate != Gate::pass) return member.add(rules_, slower, ratio);
    }
    // The bar of `slower` already allows for another GPU.
    others.is_other_gpu = true;
    auto harm = is_compared() ? find_harm(rules_, usual_, *row, others)
                              : find_certain_harm(rules_, usual_, *row);
    if (!harm) harm = find_occasional(rules_, usual_, *row);
    if (!harm) return;
    member.add(rules_, *harm,
               harm->verdict == Verdict::failed
                   ? std::nullopt
                   : std::optional(row->times.back() / usual_.times.back()));
  }

 private:
  static constexpr double kTail = 0.025;

  void judge_absence(const Member& member) const {
    if (2 * nodes_ <= group_size_ || rules_.metric.is_optional() ||
        member.digest->run.cannot_have(rules_.metric))
      return;
    const bool is_left_out = member.digest->left_out(rules_.name, *measurer_);
    member.add(rules_, {Verdict::missing, is_left_out ? Gate::cannot_judge : Gate::fail,
                        fmt::format("{}, although most of its group measured it",
                                    is_left_out ? "left out of its run" : "absent or skipped"),
                        Rule::missing});
  }

  const RowRules& rules_;
  std::size_t group_size_;
  /// How many nodes have times for the row, and the run of one such node.
  std::size_t nodes_ = 0;
  const RunDigest* measurer_ = nullptr;
  RowSummary usual_;
  std::size_t sharing_nodes_ = 0;
  double centre_ = 0;
  double spread_ = 0;
  /// The ratio that an outlier must exceed, given the group's spread.
  double least_ratio_ = 0;
  // The ratio that an outlier must exceed significantly, and the middle node's readings multiplied
  // by it.
  double least_ = 0;
  Readings at_least_;
};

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

void judge_group(const std::vector<Member>& group, const Policy& policy, Sensitivity& sensitivity) {
  std::vector<const RunDigest*> runs;
  for (const Member& member : group) {
    judge_own_outcomes(member, group, policy);
    runs.push_back(member.digest);
  }
  const auto metrics = metrics_by_name(runs);
  constexpr double kNormal = 1e6;
  const double deviations = critical_value(
      kFalseOutlierLevel / static_cast<double>(group.size() * (metrics.size() + 1)), kNormal);
  const Run usual = usual_setup(group);
  const std::string usual_end = end_of_start(usual);
  for (const auto& [name, metric] : metrics) {
    const RowRules rules{name, metric, policy};
    std::vector<Member> alike;
    for (const Member& member : group) {
      if (!metric.is_program_case(kReadyCase) || end_of_start(member.digest->run) == usual_end) {
        alike.push_back(member);
      } else {
        member.add(rules,
                   {Verdict::inconclusive, Gate::cannot_judge, kOtherEndOfStart, Rule::other_work});
      }
    }
    const GroupRow row(rules, alike, deviations);
    for (const Member& member : alike) row.judge(member);
    if (row.is_compared() && !is_small_part(metric))
      sensitivity[name] = std::max(sensitivity[name], row.detectable());
  }

  for (const Member& member : group) {
    Node& node = *member.node;
    if (!node.has_been_compared && node.status == Status::healthy) {
      node.add_problem(
          Status::not_judged,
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

std::vector<std::string> repeated_gpu_warnings(const std::vector<Node>& nodes) {
  std::map<std::string, std::vector<std::string>> files_by_gpu;
  for (const Node& node : nodes) files_by_gpu[node.gpu].push_back(node.file);
  std::vector<std::string> warnings;
  for (const auto& [gpu, files] : files_by_gpu) {
    if (gpu.empty() || files.size() < 2) continue;
    warnings.push_back(
        fmt::format("{} files are from the same GPU, {}, and each counts as a node: {}",
                    files.size(), gpu, first_few(files)));
  }
  return warnings;
}

std::pair<Gate, std::string> fleet_conclusion(const Fleet& fleet) {
  const std::vector<Node>& nodes = fleet.nodes;
  if (nodes.empty()) return {Gate::cannot_judge, "there is no run to judge"};
  const auto count = [&](Status status) {
    return std::ranges::count(nodes, status, &Node::status);
  };
  const std::string tally =
      fmt::format("{} failed, {}, {} not judged, {} healthy", count(Status::failed),
                  counted(count(Status::outlier), "outlier"), count(Status::not_judged),
                  count(Status::healthy));
  if (count(Status::failed) + count(Status::outlier) > 0) return {Gate::fail, tally};
  if (count(Status::not_judged) > 0) return {Gate::cannot_judge, tally};
  return {Gate::pass, tally + sensitivity_clause(fleet.sensitivity)};
}

}  // namespace

Fleet judge_fleet(const std::vector<RunDigest>& runs, const Policy& policy,
                  const FleetExpectations& expected) {
  Fleet fleet;
  for (const RunDigest& digest : runs)
    fleet.nodes.push_back(
        {digest.name, digest.run.fact(kHostNameKey), digest.run.fact(kGpuUuidKey)});
  judge_presence(runs, expected, fleet.nodes);
  std::map<std::string, std::vector<Member>> by_hardware;
  for (std::size_t index = 0; index < runs.size(); ++index)
    by_hardware[hardware_of(runs[index].run)].push_back({&runs[index], &fleet.nodes[index]});
  for (auto& [hardware, members] : by_hardware) {
    for (const Member& member : members) member.node->group = fleet.groups.size();
    fleet.groups.push_back({hardware, members.size()});
    judge_group(members, policy, fleet.sensitivity);
  }
  std::ranges::stable_sort(fleet.nodes, {}, [](const Node& node) {
    return std::pair(node.status,
                     node.problems.empty() ? 0 : -node.problems.front().ratio.value_or(0));
  });
  fleet.warnings = repeated_gpu_warnings(fleet.nodes);
  std::vector<const RunDigest*> all(runs.size());
  std::ranges::transform(runs, all.begin(), [](const RunDigest& each) { return &each; });
  std::ranges::move(policy.check_against(metrics_by_name(all)), std::back_inserter(fleet.warnings));
  std::tie(fleet.gate, fleet.reason) = fleet_conclusion(fleet);
  return fleet;
}

std::string_view status_name(Status status) {
  constexpr std::array<std::string_view, 4> kNames = {"failed", "outlier", "not_judged", "healthy"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace graphbench
