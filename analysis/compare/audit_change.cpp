#include "analysis/compare/audit_change.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/formats/audit_json.h"

namespace graphbench {
namespace {

double lost_to(const Audit& audit, const std::string& kind) {
  double lost = 0;
  for (const AuditFinding& each : audit.findings) lost += each.kind == kind ? each.lost : 0;
  return lost / static_cast<double>(audit.steps);
}

/// The calls from all lines that read like this one, and have a caller that reads alike.
double calls_like(const CallPlace& place, const std::vector<CallPlace>& places) {
  double calls = 0;
  for (const CallPlace& each : places) {
    if (each.of == place.of && each.at_key == place.at_key && each.from_key == place.from_key)
      calls += each.per_step;
  }
  return calls;
}

}  // namespace

AuditChange::AuditChange(const Run& base, const Run& next, double steps_ratio)
    : base_(stored_audit(base)), next_(stored_audit(next)), steps_ratio_(steps_ratio) {}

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

std::optional<std::pair<double, double>> AuditChange::account(std::size_t activity) const {
  if (!base_ || !next_) return std::nullopt;
  return std::pair(base_->account.at(activity) * steps_ratio_, next_->account.at(activity));
}

std::string AuditChange::place_text(const CountedInfo& counted) const {
  if (!next_) return "";
  const std::vector<CallPlace> earlier = base_ ? base_->places : std::vector<CallPlace>();
  const auto had = [&](const auto& is_alike) { return std::ranges::any_of(earlier, is_alike); };
  // Of two lines that read alike, the one at a new number is more likely the new one.
  const auto rise_of = [&](const CallPlace& place) {
    const double rise =
        calls_like(place, next_->places) - calls_like(place, earlier) * steps_ratio_;
    const bool has_new_number =
        !had([&](const CallPlace& each) { return each.of == place.of && each.at == place.at; });
    return std::tuple(place.of == counted.key, rise, has_new_number);
  };
  const auto most = std::ranges::max_element(next_->places, {}, rise_of);
  if (most == next_->places.end() || most->of != counted.key) return "";
  const bool is_new = base_ && (calls_like(*most, earlier) == 0 ||
                                std::ranges::count_if(next_->places, [&](const CallPlace& each) {
                                  return each.of == most->of && each.at_key == most->at_key &&
                                         each.from_key == most->from_key;
                                }) > 1);
  const bool has_new_caller = !most->from.empty() && !had([&](const CallPlace& each) {
    return each.from_key == most->from_key;
  });
  return fmt::format("{} at {}{}.", is_new ? "New" : "Most", most->at,
                     has_new_caller ? ", from " + most->from : "");
}

}  // namespace graphbench
