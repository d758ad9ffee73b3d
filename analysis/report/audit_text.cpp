#include "analysis/report/audit_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/display.h"
#include "support/strings.h"

namespace graphbench::report {
namespace {

/// Never rounds to 0% or 100%, so that those mean exactly none and all.
std::string rounded_share(double share) {
  return fmt::format("{:.0f}%", share <= 0 || share >= 1 ? std::clamp(100 * share, 0.0, 100.0)
                                                         : std::clamp(100 * share, 1.0, 99.0));
}

std::string account_sentence(const Audit& audit) {
  std::vector<std::string> parts;
  for (std::size_t part = 0; part < kHostActivities.size(); ++part) {
    if (audit.account.at(part) >= audit.step / 1000)
      parts.push_back(fmt::format("{} {}", kHostActivities.at(part).words,
                                  duration_text(audit.account.at(part))));
  }
  return fmt::format("The host's time in a step: {}.", fmt::join(parts, ", "));
}

std::string findings_text(const std::vector<ShownFinding>& findings, int& number,
                          std::size_t width) {
  std::string text;
  for (const auto& [headline, finding] : findings) {
    const std::string lead = fmt::format("{}. ", ++number);
    const std::string indent(lead.size(), ' ');
    text += wrapped(lead, headline + " " + finding->text, width) +
            wrapped(indent, "At " + finding->where + ".", width) +
            wrapped(indent, remedy_text(*finding), width);
  }
  return text;
}

std::string sentences_text(const std::vector<std::string>& sentences, std::size_t width) {
  std::string text;
  for (const std::string& sentence : sentences) text += wrapped("", sentence, width);
  return text;
}

}  // namespace

std::string step_sentences(const Audit& audit) {
  return fmt::format("A step takes {} ({}).{} Graphs launch {} of its kernels.",
                     duration_text(audit.step), counted(audit.steps, "step"),
                     audit.gpu_busy ? fmt::format(" The GPU works for {} of it.",
                                                  rounded_share(*audit.gpu_busy / audit.step))
                                    : "",
                     rounded_share(audit.in_graphs));
}

std::vector<ShownFinding> findings_of_steps(const Audit& audit) {
  std::vector<ShownFinding> shown;
  for (const AuditFinding& each : audit.findings) {
    const double in_a_step = each.lost / static_cast<double>(audit.steps);
    shown.push_back(
        {fmt::format("{}: {}{} a step ({:.0f}%).", each.kind, audit.gpu_busy ? "" : "up to ",
                     duration_text(in_a_step), 100 * in_a_step / audit.step),
         &each});
  }
  return shown;
}

std::vector<ShownFinding> findings_of_start(const Audit& audit) {
  std::vector<ShownFinding> shown;
  for (const AuditFinding& each : audit.start_findings) {
    shown.push_back({each.kind == kForkFinding ? each.kind + "."
                                               : fmt::format("{}: {} of the start ({:.0f}%).",
                                                             each.kind, duration_text(each.lost),
                                                             100 * each.lost / audit.start.total()),
                     &each});
  }
  return shown;
}

ShownStart shown_start(const Audit& audit) {
  return {audit.start, audit.warm_start ? &*audit.warm_start : nullptr};
}

std::string remedy_text(const AuditFinding& finding) {
  if (!finding.predicted_step) return finding.advice;
  return fmt::format("{} A step would then take about {}.", finding.advice,
                     duration_text(*finding.predicted_step));
}

std::vector<std::string> sentences_after_steps(const Audit& audit) {
  std::vector<std::string> sentences;
  const auto has_prediction = [](const AuditFinding& each) {
    return each.predicted_step.has_value();
  };
  if (audit.findings.empty() && audit.steps > 0)
    sentences.push_back(
        fmt::format("{} that graphbench looks for costs these steps much.",
                    audit.start_findings.empty() ? "No finding: nothing" : "Nothing"));
  if (audit.predicted_step && std::ranges::count_if(audit.findings, has_prediction) > 1)
    sentences.push_back(fmt::format("With all of these fixed, a step would take about {}.",
                                    duration_text(*audit.predicted_step)));
  if (!audit.findings.empty() && !audit.gpu_busy)
    sentences.emplace_back(
        "There is no prediction, because the times of the GPU's work are not known.");
  return sentences;
}

std::vector<std::string> closing_sentences(const Audit& audit) {
  std::vector<std::string> sentences;
  for (const CacheSaving& cache : audit.caches)
    sentences.push_back(cache_sentence(cache, audit.start));
  for (const std::string& note : audit.notes) sentences.push_back("Note: " + note + ".");
  return sentences;
}

std::string audit_text(const Audit& audit, std::size_t width) {
  int number = 0;
  std::vector<std::string> paragraphs = {
      audit.steps > 0 ? sentences_text({step_sentences(audit), account_sentence(audit)}, width)
                      : "",
      findings_text(findings_of_steps(audit), number, width),
      sentences_text(sentences_after_steps(audit), width),
      start_text(shown_start(audit), width),
      findings_text(findings_of_start(audit), number, width),
      sentences_text(closing_sentences(audit), width)};
  std::erase(paragraphs, "");
  return fmt::to_string(fmt::join(paragraphs, "\n"));
}

}  // namespace graphbench::report
