#pragma once

#include "model/audit.h"
#include "model/program.h"

namespace graphbench {

/// How the audit that is stored with a program's new run differs from the base's. Times are in
/// nanoseconds for each step of the new run.
class AuditChange {
 public:
  /// `steps_ratio` is how many steps of the base stand for one of the new run.
  AuditChange(const Run& base, const Run& next, double steps_ratio);

  /// The findings that cost more than they did in the base. Each one's `lost` is the increase.
  [[nodiscard]] std::vector<AuditFinding> grown_findings() const;
  [[nodiscard]] bool had_finding(const std::string& kind) const;
  /// The time per step in one HostActivity, for the base and the new run. Returns nothing unless
  /// both runs have an audit of steps.
  [[nodiscard]] std::optional<std::pair<double, double>> account(std::size_t activity) const;
  /// The new run's longest delay, if that has a place and has more than doubled.
  [[nodiscard]] std::optional<LongestDelay> grown_delay() const;
  /// Such as "New at server.py:61." Empty if those calls have no known line.
  [[nodiscard]] std::string place_text(const CountedInfo& counted) const;

  /// The parts of the start that have grown by more than `least` and have no row of their own. Each
  /// comes with its growth, and a sentence that names what in it grew most.
  [[nodiscard]] std::vector<std::pair<double, std::string>> grown_parts_of_start(
      double least) const;

 private:
  StartAccount base_start_;
  StartAccount next_start_;
  /// Each is empty if its run has no audit of steps.
  std::optional<Audit> base_;
  std::optional<Audit> next_;
  double steps_ratio_;
};

}  // namespace graphbench
