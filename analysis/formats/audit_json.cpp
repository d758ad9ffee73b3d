#include "analysis/formats/audit_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/formats/json_input.h"
#include "analysis/formats/json_text.h"
#include "analysis/formats/start_json.h"
#include "support/errors.h"

namespace graphbench {
namespace {

double in_microseconds(double nanoseconds) {
  return std::round(nanoseconds) / kMicrosecond;
}

OutputJson optional_microseconds(std::optional<double> nanoseconds) {
  return nanoseconds ? OutputJson(in_microseconds(*nanoseconds)) : OutputJson();
}

OutputJson step_json(const Audit& audit) {
  OutputJson json = {{"count", audit.steps}, {"mean_us", in_microseconds(audit.step)}};
  for (std::size_t part = 0; part < kHostActivities.size(); ++part)
    json["account_us"][kHostActivities.at(part).key] = in_microseconds(audit.account.at(part));
  json["gpu_busy_us"] = optional_microseconds(audit.gpu_busy);
  json["share_in_graphs"] = audit.in_graphs;
  json["predicted_us"] = optional_microseconds(audit.predicted_step);
  return json;
}

std::optional<double> read_optional_time(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> value = object.find(key);
  return value && !value->is_null() ? std::optional(read_time(*value, kMicrosecond)) : std::nullopt;
}

std::uint64_t read_count(const JsonValue& object) {
  return object.at("count").integer(0, std::numeric_limits<std::int64_t>::max());
}

template <typename Read>
void for_each_item(const JsonValue& list, const Read& read) {
  for (std::size_t index = 0; index < list.size(); ++index) read(list.item(index));
}

void read_start_and_caches(const JsonValue& start, Audit& audit) {
  audit.start = read_start(start);
  const std::optional<JsonValue> warm = start.find("warm");
  if (!warm) return;
  audit.warm_start = read_start(*warm);
  for_each_item(start.at("caches"), [&](const JsonValue& each) {
    audit.caches.push_back({each.at("compiler").text(), each.at("variables").text(),
                            each.at("bytes").number(), read_time(each.at("seconds"), kSecond)});
  });
}

OutputJson start_and_caches_json(const Audit& audit) {
  OutputJson json = start_json(audit.start);
  if (!audit.warm_start) return json;
  json["warm"] = start_json(*audit.warm_start);
  json["caches"] = list_of(audit.caches, [](const CacheSaving& each) {
    return OutputJson{{"compiler", each.compiler},
                      {"variables", each.variables},
                      {"bytes", each.bytes},
                      {"seconds", in_seconds(each.saved)}};
  });
  return json;
}

OutputJson findings_json(const Audit& audit) {
  std::vector<std::pair<const AuditFinding*, const char*>> all;
  for (const AuditFinding& each : audit.findings) all.emplace_back(&each, "steps");
  for (const AuditFinding& each : audit.start_findings) all.emplace_back(&each, "start");
  std::ranges::stable_sort(all, std::greater(), [](const auto& each) { return each.first->lost; });
  return list_of(all, [](const auto& finding) {
    const AuditFinding& each = *finding.first;
    return OutputJson{{"kind", each.kind},
                      {"of", finding.second},
                      {"seconds", in_seconds(each.lost)},
                      {"count", each.count},
                      {"where", each.where},
                      {"text", each.text},
                      {"advice", each.advice},
                      {"predicted_step_us", optional_microseconds(each.predicted_step)}};
  });
}

Audit read_audit(const JsonValue& document) {
  const JsonValue step = document.at("step");
  Audit audit{.steps = read_count(step),
              .step = read_time(step.at("mean_us"), kMicrosecond),
              .gpu_busy = read_optional_time(step, "gpu_busy_us"),
              .in_graphs = step.at("share_in_graphs").number(),
              .predicted_step = read_optional_time(step, "predicted_us")};
  if (audit.steps > 0 && audit.step == 0) step.fail("has steps that take no time");
  read_start_and_caches(document.at("start"), audit);
  const JsonValue account = step.at("account_us");
  for (std::size_t part = 0; part < kHostActivities.size(); ++part)
    audit.account.at(part) = read_time(account.at(kHostActivities.at(part).key), kMicrosecond);
  const auto for_each = [&](std::string_view key, const auto& read) {
    for_each_item(document.at(key), read);
  };
  for_each("findings", [&](const JsonValue& each) {
    const std::optional<JsonValue> of = each.find("of");
    const bool is_of_start = of && of->text() == "start";
    if (is_of_start ? audit.start.total() == 0 : audit.steps == 0)
      each.fail("is of a phase that takes no time");
    (is_of_start ? audit.start_findings : audit.findings)
        .push_back({each.at("kind").text(), read_time(each.at("seconds"), kSecond),
                    read_count(each), each.at("where").text(), each.at("text").text(),
                    each.at("advice").text(), read_optional_time(each, "predicted_step_us")});
  });
  for_each("chart", [&](const JsonValue& each) {
    audit.chart.push_back({read_time(each.at("mean_us"), kMicrosecond),
                           read_time(each.at("max_us"), kMicrosecond),
                           each.find("builds").has_value(), each.find("stalls").has_value()});
  });
  if (document.find("places")) {
    for_each("places", [&](const JsonValue& each) {
      audit.places.push_back({each.at("of").text(), each.at("at").text(), each.at("from").text(),
                              each.at("at_key").text(), each.at("from_key").text(),
                              each.at("per_step").number()});
    });
  }
  if (const std::optional<JsonValue> delay = document.find("longest_delay"))
    audit.longest_delay = {read_time(delay->at("seconds"), kSecond), delay->at("text").text()};
  for_each("notes", [&](const JsonValue& each) { audit.notes.push_back(each.text()); });
  return audit;
}

}  // namespace

OutputJson audit_json(const Audit& audit) {
  const auto group_json = [](const StepGroup& group) {
    OutputJson json = {{"mean_us", in_microseconds(group.mean)},
                       {"max_us", in_microseconds(group.longest)}};
    if (group.builds) json["builds"] = true;
    if (group.stalls) json["stalls"] = true;
    return json;
  };
  return {{"findings", findings_json(audit)},
          {"step", step_json(audit)},
          {"start", start_and_caches_json(audit)},
          {"notes", audit.notes},
          {"chart", list_of(audit.chart, group_json)}};
}

std::string audit_fact(const Audit& audit) {
  OutputJson json = audit_json(audit);
  json["places"] = list_of(audit.places, [](const CallPlace& each) {
    return OutputJson{{"of", each.of},
                      {"at", each.at},
                      {"from", each.from},
                      {"at_key", each.at_key},
                      {"from_key", each.from_key},
                      {"per_step", each.per_step}};
  });
  json["longest_delay"] = {{"seconds", in_seconds(audit.longest_delay.time)},
                           {"text", audit.longest_delay.text}};
  return json.dump(-1, ' ', false, OutputJson::error_handler_t::replace);
}

std::optional<Audit> stored_audit(const Run& run) {
  if (!run.context.contains(kAuditKey)) return std::nullopt;
  try {
    const nlohmann::json document =
        parse_bounded_json(run.fact(kAuditKey), {.depth = 8, .values = 100'000});
    return read_audit(JsonValue(document));
  } catch (const ContentError& error) {
    throw UsageError(
        fmt::format("the fact {} of the results is damaged: {}", kAuditKey, error.what()));
  }
}

}  // namespace graphbench
