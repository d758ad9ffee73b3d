// The findings that the account of a program's start gives.
#include <algorithm>

#include "bench/doctor/causes.h"
#include "model/compilers.h"
#include "model/phases.h"

namespace graphbench::doctor {

void add_findings_of_program(const Evidence& evidence, std::vector<Finding>& findings) {
  // An experiment says more of the driver's compiling than one start can.
  const bool has_tested_jit = std::ranges::any_of(findings, [](const Finding& each) {
    return each.cause.starts_with(kJitFinding) && each.basis == Basis::shown;
  });
  for (const AuditFinding& each : evidence.starts.front().audit.start_findings) {
    const bool is_of_driver = each.compiler == kDriverCompiler;
    const auto lost = static_cast<Nanoseconds>(each.lost);
    if (each.kind == kForkFinding || lost < least_saving(evidence) ||
        (is_of_driver && has_tested_jit))
      continue;
    findings.push_back(finding_of(each));
    if (is_of_driver) findings.back().phases = {kModulePhase};
  }
}

Finding finding_of(const AuditFinding& found) {
  // Unlike an audit's texts, those of doctor do not end in a full stop.
  const auto without_stop = [](const std::string& text) { return text.substr(0, text.size() - 1); };
  return {.cause = found.kind,
          .basis = Basis::shown,
          .summary = without_stop(found.text),
          .lost = found.kind == kForkFinding ? 0 : static_cast<Nanoseconds>(found.lost),
          .fix = without_stop(found.advice),
          .where = found.where};
}

}  // namespace graphbench::doctor
