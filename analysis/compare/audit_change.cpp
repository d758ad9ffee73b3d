#include "analysis/compare/audit_change.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/formats/audit_json.h"
#include "support/display.h"

namespace graphbench {
namespace {

double lost_to(const Audit& audit, const std::string& kind) {
  double lost = 0;
  for (const AuditFinding& each : audit.findings) lost += each.kind == kind ? each.lost : 0;
  return lost / static_cast<double>(audit.steps);
}

std::vector<CallPlace> places_of(const std::optional<Audit>& audit, const CountedInfo& counted) {
  std::vector<CallPlace> places = audit ? audit->places : std::vector<CallPlace>();
  std::erase_if(places, [&](const CallPlace& each) { return each.of != counted.key; });
  return places;
}

auto reads_like(const CallPlace& place) {
  return [&place](const CallPlace& other) {
    return other.at_key == place.at_key && other.from_key == place.from_key;
  };
}

template <typename Wanted>
double calls_from(const std::vector<CallPlace>& places, const Wanted& is_wanted) {
  double calls = 0;
  for (const CallPlace& each : places) calls += is_wanted(each) ? each.per_step : 0;
  return calls;
}

}  // namespace

AuditChange::AuditChange(const Run& base, const Run& next, double steps_ratio)
    : base_(stored_audit(base)), next_(stored_audit(next)), steps_ratio_(steps_ratio) {
  if (base_ && next_ && base_->start.has_known_parts() && next_->start.has_known_parts()) {
    base_start_ = base_->start;
    next_start_ = next_->start;
  }
  if (base_ && base_->steps == 0) base_.reset();
  if (next_ && next_->steps == 0) next_.reset();
}

std::vector<std::pair<double, std::string>> AuditChange::grown_parts_of_start(double least) const {
  std::vector<std::pair<double, std::string>> grown;
  for (const StartPart which :
       {StartPart::imports, StartPart::compiling, StartPart::allocating, StartPart::pinning,
        StartPart::copying, StartPart::warm_up, StartPart::capture_pauses, StartPart::python,
        StartPart::reading, StartPart::garbage, StartPart::other_process, StartPart::sleeping}) {
    const PartOfStart before = base_start_.find(which);
    const PartOfStart after = next_start_.find(which);
    if (after.time - before.time <= least) continue;
    const auto most = std::ranges::max_element(after.details, {}, [&](const StartDetail& each) {
      return each.time - before.time_of(each.name);
    });
    grown.emplace_back(
        after.time - before.time,
        fmt::format("the start spends {} on {}, and spent {}.{}", duration_text(after.time),
                    name_of(which).words, before.time > 0 ? duration_text(before.time) : "none",
                    most != after.details.end() ? " Mostly " + most->text() + "." : ""));
  }
  return grown;
}

std::vector<AuditFinding> AuditChange::grown_findings() const {
  std::vector<AuditFinding> grown;
  if (!base_ || !next_) return grown;
  for (AuditFinding finding : next_->findings) {
    if (std::ranges::count(grown, finding.kind, &AuditFinding::kind) > 0) continue;
    finding.lost = lost_to(*next_, finding.kind) - lost_to(*base_, finding.kind) * steps_ratio_;
    if (finding.lost > 0) grown.push_back(std::move(finding));
  }
  return grown;
}

bool AuditChange::had_finding(const std::string& kind) const {
  return base_ && lost_to(*base_, kind) > 0;
}

std::optional<std::pair<double, double>> AuditChange::account(std::size_t activity) const {
  if (!base_ || !next_) return std::nullopt;
  return std::pair(base_->account.at(activity) * steps_ratio_, next_->account.at(activity));
}

std::optional<LongestDelay> AuditChange::grown_delay() const {
  if (!base_ || !next_ || next_->longest_delay.text.empty() ||
      next_->longest_delay.time <= 2 * base_->longest_delay.time)
    return std::nullopt;
  return next_->longest_delay;
}

std::string AuditChange::place_text(const CountedInfo& counted) const {
  const std::vector<CallPlace> before = places_of(base_, counted);
  const std::vector<CallPlace> after = places_of(next_, counted);
  // If two lines have the same text, the one whose line number the base lacks is more likely the
  // new one.
  const auto is_new = [&](const CallPlace& place) {
    return std::ranges::count_if(after, reads_like(place)) >
               std::ranges::count_if(before, reads_like(place)) &&
           (std::ranges::none_of(before, reads_like(place)) ||
            std::ranges::count(before, place.at, &CallPlace::at) == 0);
  };
  const auto all = [](const CallPlace& /*any*/) { return true; };
  // Calls are assigned to lines only by sampling, so new lines are preferred only if they explain
  // over a quarter of the rise.
  const bool has_new_lines =
      base_ && calls_from(after, is_new) >
                   (calls_from(after, all) - calls_from(before, all) * steps_ratio_) / 4;
  const auto most = std::ranges::max_element(after, {}, [&](const CallPlace& place) {
    return std::pair(has_new_lines && is_new(place),
                     calls_from(after, reads_like(place)) -
                         calls_from(before, reads_like(place)) * steps_ratio_);
  });
  if (most == after.end()) return "";
  const bool has_new_caller =
      !most->from.empty() &&
      (!base_ || std::ranges::count(base_->places, most->from_key, &CallPlace::from_key) == 0);
  // With far fewer steps, the base's may be of another loop, in which any line would look new.
  const bool is_called_new = has_new_lines && is_new(*most) && 2 * base_->steps > next_->steps;
  return fmt::format("{} at {}{}.", is_called_new ? "New" : "Mostly", most->at,
                     has_new_caller ? ", from " + most->from : "");
}

}  // namespace graphbench
