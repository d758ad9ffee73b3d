// The copy of doctor's JSON that `report` shows or writes.
#include <algorithm>
#include <set>

#include "analysis/formats/json_input.h"
#include "analysis/formats/json_text.h"
#include "analysis/report/redaction.h"
#include "model/start_account.h"
#include "support/credentials.h"

namespace graphbench::report {
namespace {

using Document = nlohmann::json;

Context texts_by_key(const JsonValue& object) {
  Context texts;
  for (const std::string_view key : object.keys()) texts.emplace(key, object.at(key).text());
  return texts;
}

/// Masks credentials again, because a report from an earlier release may still hold them.
void mask_texts(const Credentials& credentials, const std::string& key, Document& value) {
  if (value.is_string()) {
    const std::string text = value;
    value = key == "output" ? credentials.masked_output(text) : credentials.masked_value(key, text);
  } else if (value.is_structured()) {
    for (const auto& item : value.items()) mask_texts(credentials, item.key(), item.value());
  }
}

/// The facts that only doctor has, and that hold no path.
bool is_plain_doctor_fact(std::string_view key) {
  static const std::set<std::string_view> keys = {"device_nodes",
                                                  "jit_cache",
                                                  "jit_cache_bytes",
                                                  "load_average",
                                                  "memory_available",
                                                  "memory_pressure",
                                                  "mps_control_pipe",
                                                  "runtime_power",
                                                  "uvm_disable_hmm",
                                                  "kernel_log",
                                                  "thread_stack",
                                                  "bytes_read",
                                                  "nvml",
                                                  "unobserved"};
  return keys.contains(key) || key.starts_with(kLostGpuPrefix) ||
         key.starts_with(kForbiddenGpuPrefix);
}

/// The fields whose texts are graphbench's own sentences, or the kernel's words.
bool holds_own_text(std::string_view key) {
  static const std::set<std::string_view> keys = {"graphbench_doctor_schema",
                                                  "verdict",
                                                  "cause",
                                                  "basis",
                                                  "summary",
                                                  "evidence",
                                                  "fix",
                                                  "reason",
                                                  "notes",
                                                  "phase",
                                                  "experiment",
                                                  "not_tried",
                                                  "message",
                                                  "state",
                                                  "wait_channel",
                                                  "system_call",
                                                  "kernel_stack",
                                                  "framework",
                                                  "suspended_gpus",
                                                  "gpu",
                                                  "until",
                                                  "text"};
  return keys.contains(key);
}

Document redacted_facts(Redactor& redactor, const Document& facts) {
  Document kept = Document::object();
  for (const auto& [key, text] : texts_by_key(JsonValue(facts))) {
    const auto shared =
        is_plain_doctor_fact(key) ? redactor.sentence(text) : redactor.fact(key, text);
    if (shared) kept[key] = *shared;
  }
  return kept;
}

/// `key` is the field that holds the value. The items of a list are judged by the list's key.
Document redacted_value(Redactor& redactor, const std::string& key, const Document& value) {
  if (value.is_string()) {
    const std::string text = value;
    const bool is_allowed = (holds_own_text(key) && !text.starts_with("its last line was")) ||
                            std::ranges::count(kStartParts, text, &StartPartName::key) > 0;
    return is_allowed || text.empty() ? redactor.sentence(text) : kRedacted;
  }
  if (!value.is_structured()) return value;
  if (value.is_object() && (key == "facts" || key == "unread" || key == "gpus"))
    return redacted_facts(redactor, value);
  Document kept(value.type());
  for (const auto& item : value.items()) {
    if (value.is_array()) {
      kept.push_back(redacted_value(redactor, key, item.value()));
    } else {
      kept[item.key()] = redacted_value(redactor, item.key(), item.value());
    }
  }
  return kept;
}

}  // namespace

std::string copy_of_doctor_json(std::string_view json, Redactor* redactor) {
  // Progress lines come first in a file that was made with 2>&1.
  Document document = parse_bounded_json(json.substr(find_report(json)), kDoctorLimits);
  const JsonValue root(document);
  const JsonValue machine = root.at("machine");
  const Context facts = texts_by_key(machine.at("facts"));
  const JsonValue words = root.at("command");
  std::vector<std::string> command;
  for (std::size_t index = 0; index < words.size(); ++index)
    command.push_back(words.item(index).text());

  Credentials credentials;
  credentials.learn_command(command);
  for (const auto& [key, value] : facts) credentials.learn_variable(key, value);
  mask_texts(credentials, "", document);
  document["command"] = credentials.masked_command(command);
  if (redactor != nullptr) {
    redactor->learn_names(facts);
    // The text report is dropped, because it repeats the facts as free text that cannot be redacted
    // reliably.
    document.erase("report");
    document["command"] = Document::array();
    document = redacted_value(*redactor, "", document);
  }
  document[kExportKey] = "json";
  return document.dump(2) + "\n";
}

}  // namespace graphbench::report
