#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "bench/doctor/causes.h"
#include "bench/doctor/doctor_output.h"
#include "model/phases.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

std::string wrapped(const std::string& lead, std::string_view text) {
  return graphbench::wrapped(lead, text, kReportWidth);
}

std::string section(std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n{}\n{}", title, body);
}

std::string healthy_text(const Evidence& evidence) {
  const std::string time = time_text(median_time(plain_starts(evidence), total_time));
  if (evidence.starts.front().has_phase(kContextPhase))
    return fmt::format("Healthy: CUDA starts in {}, and no phase of it is slow.\n", time);
  return fmt::format(
      "Healthy as far as it goes: the program spends {} starting CUDA, and was not seen to create "
      "a context.\n",
      time);
}

std::string verdict_text(const Evidence& evidence, const Diagnosis& diagnosis) {
  switch (diagnosis.health) {
    case Health::healthy:
      return healthy_text(evidence);
    case Health::problem:
      return fmt::format("{}.\n", counted(diagnosis.findings.size(), "finding"));
    case Health::no_gpu:
      return "CUDA cannot start here.\n";
    case Health::incomplete:
      break;
  }
  return "No verdict: not all of the start was seen.\n";
}

std::string findings_text(const std::vector<Finding>& findings) {
  constexpr std::array<const char*, 3> kLeads = {"", "Suspected, not tested: ", "Cause unknown. "};
  std::string text;
  int number = 0;
  for (const Finding& finding : findings) {
    const std::string lost =
        finding.lost > 0 ? fmt::format(" ({} lost)", time_text(finding.lost)) : "";
    text +=
        "\n" + wrapped(fmt::format("{}. ", ++number),
                       kLeads.at(static_cast<std::size_t>(finding.basis)) + finding.summary + lost);
    if (!finding.where.empty()) text += wrapped("   - ", "at " + finding.where);
    for (const std::string& line : finding.evidence) text += wrapped("   - ", line);
    text += wrapped("   Try: ", finding.fix);
  }
  return text;
}

std::string reasons_text(const std::vector<Reason>& reasons) {
  std::string text;
  for (const Reason& reason : reasons)
    text += wrapped(fmt::format("  {:<24}", reason.cause), reason.text);
  return text;
}

std::string first_start_text(const Evidence& evidence) {
  if (evidence.starts.empty() || evidence.starts.front().phases.empty()) return "";
  const Start& first = evidence.starts.front();
  const Starts later = timed_starts(evidence, Experiment::again);
  std::vector<Cells> rows = {
      {"", "first", "user", "system", later.empty() ? "" : "later (median)"}};
  for (const std::string& phase : shown_phases(evidence)) {
    const Clocks took = first.time_in(phase);
    if (phase == kAttachPhase && took.wall == 0) continue;
    if (!first.has_phase(phase)) {
      rows.push_back({phase, "unknown"});
      continue;
    }
    const auto cpu_text = [&](Nanoseconds time) {
      return phase == kRestPhase ? "" : time_text(time);
    };
    rows.push_back({phase, time_text(took.wall), cpu_text(took.user), cpu_text(took.system),
                    later.empty() ? "" : time_text(median_time(later, in_phase(phase)))});
  }
  return indented_table(rows, "l");
}

std::string experiments_text(const Evidence& evidence) {
  if (evidence.starts.size() < 2 && evidence.not_tried.empty()) return "";
  const std::array phases = {kCuInitPhase, kContextPhase, kModulePhase};
  std::vector<Cells> rows = {{"", phases[0], phases[1], phases[2], "process"}};
  for (const Start& start : evidence.starts) {
    Cells& row = rows.emplace_back();
    row.push_back(
        fmt::format("{} {}", experiment_name(start.experiment), fmt::join(start.gpus, ",")));
    for (const char* phase : phases)
      row.push_back(start.has_phase(phase) ? time_text(start.time_in(phase).wall) : "-");
    row.push_back(time_text(start.lasted));
    if (start.failure) row.push_back(start.failure->message());
  }
  std::string text = indented_table(rows, "lrrrrl");
  for (const Experiment experiment : evidence.not_tried)
    text += fmt::format("  {}: left out or cut down to keep to --budget\n",
                        experiment_name(experiment));
  return text;
}

std::string facts_text(const Context& facts) {
  std::vector<Cells> rows;
  for (const auto& [key, value] : facts) rows.push_back({key, value});
  return indented_table(rows, "ll");
}

std::string gpus_text(const std::vector<Context>& gpus) {
  if (gpus.empty()) return "";
  const std::array keys = {kGpuAddressKey, kGpuNameKey, kPersistenceKey,   kGspKey,
                           kMigKey,        kFabricKey,  kOtherProcessesKey};
  std::vector<Cells> rows = {
      {"pci_address", "name", "persistence", "gsp", "mig", "fabric", "other_processes"}};
  for (const Context& gpu : gpus) {
    Cells& row = rows.emplace_back();
    for (const char* key : keys) row.push_back(gpu.contains(key) ? gpu.at(key) : "unknown");
  }
  return indented_table(rows, "lllllll");
}

}  // namespace

std::vector<std::string> shown_phases(const Evidence& evidence) {
  std::vector<std::string> phases;
  if (evidence.starts.empty()) return phases;
  if (!evidence.command.empty())
    return {kBeforeDriverPhase, kAttachPhase, kCuInitPhase,
            kContextPhase,      kModulePhase, kRestPhase};
  for (const PhaseTime& each : evidence.starts.front().phases) phases.push_back(each.phase);
  return phases;
}

std::string doctor_text(const Evidence& evidence, const Diagnosis& diagnosis) {
  std::string notes;
  for (const std::string& note : diagnosis.notes) notes += wrapped("  - ", note);
  const std::string time = program_time_text(evidence);
  return time + (time.empty() ? "" : "\n") + verdict_text(evidence, diagnosis) +
         findings_text(diagnosis.findings) +
         section("Ruled out", reasons_text(diagnosis.ruled_out)) +
         section("Not ruled out", reasons_text(diagnosis.not_ruled_out)) + section("Notes", notes) +
         section("Processes (ready: from the command's start until it has a context)",
                 processes_text(evidence)) +
         section("Phases", first_start_text(evidence)) +
         section("Starts", experiments_text(evidence)) +
         section("Machine", facts_text(evidence.machine.facts)) +
         section("GPUs", gpus_text(evidence.machine.gpus)) +
         section("Could not be read", facts_text(evidence.machine.unread));
}

}  // namespace graphbench::doctor
