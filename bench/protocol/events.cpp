#include "bench/protocol/events.h"

#include <array>

#include "model/metric_json.h"

namespace graphbench {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Clocks, wall, user, system)
// Only these kinds are sent, because a process cannot detect the others in itself.
NLOHMANN_JSON_SERIALIZE_ENUM(Failure::Kind, {{Failure::Kind::error, "error"},
                                             {Failure::Kind::wrong_result, "wrong_result"},
                                             {Failure::Kind::unproven, "unproven"},
                                             {Failure::Kind::no_driver, "no_driver"},
                                             {Failure::Kind::no_gpu, "no_gpu"},
                                             {Failure::Kind::bad_request, "bad_request"}})

void to_json(nlohmann::json& json, const Failure& failure) {
  json = {{"cause", failure.kind}, {"message", failure.detail}, {"cuda_error", failure.cuda_error}};
}

void from_json(const nlohmann::json& json, Failure& failure) {
  failure = {json.value("cause", Failure::Kind::error), json.value("message", ""),
             json.value("cuda_error", 0)};
}

}  // namespace graphbench

namespace graphbench::protocol {

// An unknown string is read as the first entry, so the safest choice is listed first.
NLOHMANN_JSON_SERIALIZE_ENUM(Isolation, {{Isolation::own_process, "own_process"},
                                         {Isolation::shared, "shared"},
                                         {Isolation::cold_start, "cold_start"},
                                         {Isolation::first_start, "first_start"}})
NLOHMANN_JSON_SERIALIZE_ENUM(JitCache, {{JitCache::usual, "usual"},
                                        {JitCache::empty, "empty"},
                                        {JitCache::primed, "primed"}})

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Row, name, state, default_state, suites, isolation,
                                                phase, group, environment, gpus, copies, jit_cache,
                                                copies_meet, captures_range, nsys_config,
                                                takes_turns, metric)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Catalogue, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PhaseEntered, phase, row)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, phase, took)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Milestone, phase, at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measured, row, real_ns, cpu_ns, iterations, counters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SharedCounters, counters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Facts, facts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Skip, row, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeAnswers, is_of_gpu, facts, unread, warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Crash, signal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Done, at)

void to_json(nlohmann::json& json, const Hello& hello) {
  json = {
      {"protocol", hello.protocol}, {"pid", hello.pid}, {"profiler_files", hello.profiler_files}};
}

void from_json(const nlohmann::json& json, Hello& hello) {
  json.at("protocol").get_to(hello.protocol);
  json.at("pid").get_to(hello.pid);
  hello.profiler_files = json.value("profiler_files", std::vector<std::string>());
}

void to_json(nlohmann::json& json, const Unknown& /*event*/) {
  json = nlohmann::json::object();
}

namespace {

/// In the order of Event's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Event>> kEventNames = {
    "unknown",  "hello", "catalogue", "phase",   "span",  "milestone", "sample",
    "counters", "facts", "skip",      "failure", "crash", "done",      "probe"};

template <std::size_t kIndex = 1>
Event read_event(std::string_view name, const nlohmann::json& json) {
  if constexpr (kIndex == kEventNames.size()) {
    return Unknown{};
  } else {
    if (name == kEventNames[kIndex]) return json.get<std::variant_alternative_t<kIndex, Event>>();
    return read_event<kIndex + 1>(name, json);
  }
}

}  // namespace

std::string encode(const Event& event) {
  auto json = std::visit([](const auto& fields) { return nlohmann::json(fields); }, event);
  json["event"] = kEventNames.at(event.index());
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Event decode(std::string_view line) {
  try {
    const auto json = nlohmann::json::parse(line);
    return read_event(json.at("event").get<std::string>(), json);
  } catch (const nlohmann::json::exception&) {
    constexpr std::size_t kShownBytes = 120;
    throw ProtocolError("unreadable event: " + std::string(line.substr(0, kShownBytes)));
  }
}

std::optional<Event> take_event(std::string& unparsed) {
  const std::size_t end = unparsed.find('\n');
  if (end == std::string::npos) return std::nullopt;
  Event event = decode(std::string_view(unparsed).substr(0, end));
  unparsed.erase(0, end + 1);
  return event;
}

}  // namespace graphbench::protocol
