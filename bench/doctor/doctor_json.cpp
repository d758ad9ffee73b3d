#include "analysis/formats/json_output.h"
#include "analysis/formats/start_json.h"
#include "bench/doctor/doctor_output.h"
#include "model/phases.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

OutputJson seconds(std::optional<Nanoseconds> time) {
  return time ? OutputJson(static_cast<double>(*time) / kSecond) : OutputJson();
}

OutputJson phase_json(const Start& start, const std::string& phase) {
  const Clocks took = start.time_in(phase);
  const bool is_seen = start.has_phase(phase);
  const auto cpu = [&](Nanoseconds time) {
    return is_seen && phase != kRestPhase ? seconds(time) : OutputJson();
  };
  return {{"phase", phase},
          {"seconds", is_seen ? seconds(took.wall) : OutputJson()},
          {"user_seconds", cpu(took.user)},
          {"system_seconds", cpu(took.system)}};
}

OutputJson thread_json(const ThreadView& thread) {
  return {{"phase", thread.phase},
          {"id", thread.id},
          {"name", thread.name},
          {"state", std::string{thread.state}},
          {"samples", thread.samples},
          {"user_seconds", seconds(thread.spent.user)},
          {"system_seconds", seconds(thread.spent.system)},
          {"wait_channel", thread.wait_channel},
          {"system_call", thread.system_call},
          {"kernel_stack", thread.kernel_stack}};
}

OutputJson xid_json(const Xid& xid) {
  return {{"code", xid.code}, {"gpu", xid.pci_address}, {"text", xid.text}};
}

OutputJson process_json(const ProcessStart& process) {
  return {{"rank", process.rank},
          {"pid", process.pid},
          {"framework", process.framework},
          {"before_driver_seconds", seconds(process.before_driver)},
          {"ready_seconds", seconds(process.ready)},
          {"cuinit_seconds", seconds(process.init)},
          {"context_seconds", seconds(process.context)},
          {"module_load_seconds", seconds(process.module_load)},
          {"capture_seconds", seconds(process.capture)},
          {"instantiate_seconds", seconds(process.instantiate)},
          {"captures", process.captures},
          {"instantiations", process.instantiations},
          {"modules", process.modules},
          {"module_bytes", process.module_bytes},
          {"libraries", process.libraries},
          {"library_bytes", process.library_bytes}};
}

OutputJson experiment_json(const Start& start) {
  OutputJson failed;
  if (const auto& failure = start.failure) {
    failed = {{"phase", failure->phase},
              {"message", failure->message()},
              {"cuda_error", failure->cuda_error},
              {"output", failure->output}};
  }
  return {
      {"experiment", experiment_name(start.experiment)},
      {"gpus", start.gpus},
      {"seconds", seconds(start.lasted)},
      {"phases",
       list_of(start.phases, [&](const PhaseTime& each) { return phase_json(start, each.phase); })},
      {"failure", failed},
      {"facts", start.facts},
      {"threads", list_of(start.threads, thread_json)},
      {"processes", list_of(start.processes, process_json)},
      {"account", start.audit.start.parts.empty() ? OutputJson() : start_json(start.audit.start)},
      {"bytes_read", start.bytes_read},
      {"nvml_seconds", seconds(start.nvml_took)},
      {"context_blocked_seconds", seconds(start.context_blocked)},
      {"jit_cache_growth_bytes", or_null(start.cache_growth_bytes)},
      {"compaction_stalls", or_null(start.compaction_stalls)},
      {"memory_wait_seconds", seconds(start.memory_wait)},
      {"suspended_gpus", start.suspended_gpus},
      {"xids", list_of(start.xids, xid_json)}};
}

OutputJson machine_json(const Machine& machine) {
  const auto old_xid_json = [](const OldXid& old) {
    OutputJson json = xid_json(old.xid);
    json["age_seconds"] = seconds(old.age);
    return json;
  };
  return {{"facts", machine.facts},
          {"gpus", machine.gpus},
          {"nvml_seconds", seconds(machine.nvml_took)},
          {"old_xids", list_of(machine.old_xids, old_xid_json)},
          {"unread", machine.unread}};
}

OutputJson finding_json(const Finding& finding) {
  return {{"cause", finding.cause},       {"basis", basis_name(finding.basis)},
          {"summary", finding.summary},   {"seconds_lost", seconds(finding.lost)},
          {"evidence", finding.evidence}, {"fix", finding.fix},
          {"where", finding.where}};
}

OutputJson reason_json(const Reason& reason) {
  return {{"cause", reason.cause}, {"reason", reason.text}};
}

}  // namespace

std::string doctor_json(const Evidence& evidence, const Diagnosis& diagnosis, bool as_bundle) {
  OutputJson json = {{"graphbench_doctor_schema", "1"}, {"verdict", health_name(diagnosis.health)}};
  if (as_bundle) json["report"] = split(doctor_text(evidence, diagnosis), '\n');
  json["findings"] = list_of(diagnosis.findings, finding_json);
  json["ruled_out"] = list_of(diagnosis.ruled_out, reason_json);
  json["not_ruled_out"] = list_of(diagnosis.not_ruled_out, reason_json);
  json["notes"] = diagnosis.notes;
  json["command"] = evidence.command;
  json["phases"] = list_of(shown_phases(evidence), [&](const std::string& phase) {
    return phase_json(evidence.starts.front(), phase);
  });
  json["starts"] = list_of(evidence.starts, experiment_json);
  json["not_tried"] = list_of(evidence.not_tried, experiment_name);
  json["machine"] = machine_json(evidence.machine);
  return json_document(json);
}

}  // namespace graphbench::doctor
