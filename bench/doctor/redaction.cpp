#include "analysis/report/redaction.h"
#include "bench/doctor/doctor_output.h"
#include "model/privacy.h"
#include "support/shell_words.h"

namespace graphbench::doctor {

Evidence redacted(Evidence evidence, const Context& names) {
  const auto clean = [&](std::string& text) { text = report::without_names(text, names); };
  const auto clean_all = [&](Context& facts) {
    for (auto& [key, value] : facts) clean(value);
  };
  const bool has_command = !evidence.command.empty();
  if (has_command) evidence.command = {command_identity(join_words(evidence.command))};
  for (std::string& argument : evidence.command) clean(argument);
  clean(evidence.cut_short);
  clean_all(evidence.machine.facts);
  clean_all(evidence.machine.unread);
  for (Context& gpu : evidence.machine.gpus) clean_all(gpu);
  for (OldXid& old : evidence.machine.old_xids) clean(old.xid.text);
  for (Start& start : evidence.starts) {
    clean_all(start.facts);
    for (Xid& xid : start.xids) clean(xid.text);
    for (ThreadView& thread : start.threads) clean(thread.name);
    for (AuditFinding& finding : start.audit.start_findings) finding.where.clear();
    for (PartOfStart& part : start.audit.start.parts) part.details.clear();
    if (!start.failure) continue;
    clean(start.failure->detail);
    clean(start.failure->output);
    // What a user's program prints may hold anything.
    if (has_command && start.experiment != Experiment::control) start.failure->output.clear();
  }
  return evidence;
}

}  // namespace graphbench::doctor
