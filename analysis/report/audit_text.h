#pragma once

#include <string>

#include "analysis/report/start_text.h"
#include "model/audit.h"

/// Puts an audit into words, for both the console and the page.
namespace graphbench::report {

/// The step's time, and the shares of the GPU and of graphs.
std::string step_sentences(const Audit& audit);

struct ShownFinding {
  /// Such as "sync: 275 us a step (32%)."
  std::string headline;
  const AuditFinding* finding = nullptr;
};

std::vector<ShownFinding> findings_of_steps(const Audit& audit);
std::vector<ShownFinding> findings_of_start(const Audit& audit);
ShownStart shown_start(const Audit& audit);
/// The advice, and what it would gain.
std::string remedy_text(const AuditFinding& finding);
/// Says that the steps have no finding, or what fixing all their findings would gain.
std::vector<std::string> sentences_after_steps(const Audit& audit);
/// What each cache saves, and the notes.
std::vector<std::string> closing_sentences(const Audit& audit);

std::string audit_text(const Audit& audit, std::size_t width);

/// The account of a step as a bar, the steps over the run, the start, and the findings.
Html audit_section(const Audit& audit);

}  // namespace graphbench::report
