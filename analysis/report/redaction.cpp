#include "analysis/report/redaction.h"

#include <algorithm>
#include <cctype>

#include "analysis/formats/json_input.h"
#include "analysis/formats/json_text.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::report {
namespace {

constexpr const char* kRemoved = "(redacted)";

bool is_in_word(const std::string& text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

void replace_word(std::string& text, const std::string& word, const std::string& stand_in) {
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos;) {
    const bool is_whole =
        (at == 0 || !is_in_word(text, at - 1)) && !is_in_word(text, at + word.size());
    if (is_whole) text.replace(at, word.size(), stand_in);
    at += is_whole ? stand_in.size() : 1;
  }
}

/// A library's own name stays, since it holds its version.
std::string without_paths(const std::string& text) {
  static const Pattern path(R"((^|[[:space:]='"(:,])(~|\.\.?)?/[^[:space:]'"(),:;]+)");
  return path.replace_all(text, [](std::string_view found) {
    const std::string_view name = found.substr(found.rfind('/') + 1);
    const bool is_library = name.starts_with("libcu") && name.find(".so") != std::string_view::npos;
    return std::string(found.substr(0, found.find_first_of("~./"))) +
           std::string(is_library ? name : "<path>");
  });
}

}  // namespace

std::string without_names(std::string text, const Context& names) {
  // In reverse order a name comes before its own beginning, as a domain name before the host's.
  std::for_each(names.rbegin(), names.rend(), [&](const auto& name) {
    if (!name.first.empty()) replace_word(text, name.first, name.second);
  });
  static const Pattern home("/home/[-._[:alnum:]]{1,64}");
  return home.replace_all(text, [](std::string_view) { return "/home/<user>"; });
}

void Redactor::learn_names(const Context& facts) {
  for (const std::string& each : split(value_in(facts, kHostNameKey), ',')) {
    const std::string host(trimmed(each));
    if (names_.contains(host)) continue;
    names_[host] = fmt::format("host-{}", ++hosts_);
    names_.emplace(host.substr(0, host.find('.')), names_[host]);
  }
  static const Pattern owner("/(home|Users|users)/([-._[:alnum:]]{1,64})");
  for (const auto& fact : facts) {
    if (const Pattern::Match match = owner.find(fact.second); !match.empty())
      names_.emplace(match[2], "<user>");
  }
}

std::string Redactor::clean(const std::string& text) {
  if (text.empty()) return text;
  static const Pattern uuid("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  return without_names(uuid.replace_all(without_paths(text),
                                        [&](std::string_view found) {
                                          const std::string number =
                                              std::to_string(uuids_.size() + 1);
                                          return uuids_.emplace(found, number).first->second;
                                        }),
                       names_);
}

std::string Redactor::clean_fact(const std::string& key, const std::string& value) {
  // CUDA's own settings bear on the figures. Any other variable may hold anything.
  static const Pattern setting("^[[:alnum:],]{0,8}$");
  const bool is_variable = key.starts_with(kVariablePrefix);
  const bool is_plain_setting = key.starts_with("env_CU") && setting.is_in(value);
  const bool is_command_line = key == kCommandKey || key == kSetupKey || key == kSearchKey ||
                               key == kExecutableKey || key == "jit_cache_folder";
  if (!value.empty() && (is_command_line || (is_variable && !is_plain_setting))) return kRemoved;
  // A folder's name may have spaces.
  if (key.ends_with("_library")) return value.substr(value.rfind('/') + 1);
  return clean(value);
}

Run Redactor::redacted(Run run) {
  learn_names(run.context);
  for (auto& [key, value] : run.context) value = clean_fact(key, value);
  run.user_context.clear();
  // A file's user context is read back among its facts, under keys that are not ours.
  static const Pattern known(
      "^(graphbench_|gpu_|driver_|kernel_|cupti_|nsys_|ncu_|sanitizer_|recording_|env_|library_)|"
      "^(date|host_name|executable|cpu_model|os_kernel|runtime_version|external_profiler|"
      "no_second_context|json_schema_version|num_cpus|mhz_per_cpu)$");
  std::erase_if(run.context, [](const auto& fact) { return !known.is_in(fact.first); });
  for (std::string& caveat : run.caveats) caveat = clean(caveat);
  for (Series& series : run.series) {
    for (Sample& sample : series.samples) {
      for (std::string* text : {&sample.message, &sample.label, &sample.failure.xids})
        *text = clean(*text);
      // What a program prints may hold anything.
      if (!sample.failure.output.empty()) sample.failure.output = kRemoved;
    }
  }
  return run;
}

std::string Redactor::redacted_doctor_json(std::string_view json) {
  nlohmann::json document = parse_bounded_json(json.substr(find_report(json)), kDoctorLimits);
  const JsonValue root(document);
  const JsonValue machine = root.at("machine");
  const JsonValue facts = machine.at("facts");
  Context known;
  for (const std::string_view key : facts.keys()) known.emplace(key, facts.at(key).text());
  learn_names(known);
  // The text report repeats the facts in lines, where they cannot be told apart.
  document.erase("report");
  document["command"] = nlohmann::json::array();
  const std::function<void(const std::string&, nlohmann::json&)> walk = [&](const std::string& key,
                                                                            nlohmann::json& value) {
    if (value.is_string()) {
      const std::string text = value;
      const bool is_output =
          (key == "output" && !text.empty()) || text.starts_with("its last line was");
      value = is_output ? kRemoved : clean_fact(key, text);
    } else if (value.is_structured()) {
      for (const auto& item : value.items()) walk(item.key(), item.value());
    }
  };
  walk("", document);
  return document.dump(2) + "\n";
}

}  // namespace graphbench::report
