// The evidence in a report of release 1 must give that same report today, field for field.
#include <cmath>

#include "analysis/formats/text_file.h"
#include "bench/doctor/doctor_output.h"
#include "tests/harness/results.h"

namespace graphbench::doctor {
namespace {

using test::Json;

std::optional<Nanoseconds> time_of(const Json& seconds) {
  return seconds.is_null() ? std::nullopt
                           : std::optional(std::llround(seconds.get<double>() * kSecond));
}

Clocks clocks_of(const Json& json) {
  return {time_of(json.value("seconds", Json())).value_or(0),
          time_of(json.at("user_seconds")).value(), time_of(json.at("system_seconds")).value()};
}

Start start_of(const Json& json) {
  Start start{.gpus = json.at("gpus"),
              .lasted = time_of(json.at("seconds")).value(),
              .facts = json.at("facts"),
              .nvml_took = time_of(json.at("nvml_seconds")),
              .context_blocked = time_of(json.at("context_blocked_seconds")),
              .cache_growth_bytes = json.at("jit_cache_growth_bytes").get<std::int64_t>(),
              .compaction_stalls = json.at("compaction_stalls").get<std::int64_t>(),
              .memory_wait = time_of(json.at("memory_wait_seconds"))};
  while (experiment_name(start.experiment) != json.at("experiment").get<std::string>())
    start.experiment = static_cast<Experiment>(static_cast<int>(start.experiment) + 1);
  for (const Json& phase : json.at("phases"))
    start.phases.push_back({phase.at("phase"), clocks_of(phase)});
  for (const Json& thread : json.at("threads")) {
    start.threads.push_back({thread.at("phase"), thread.at("id"), thread.at("name"),
                             thread.at("state").get<std::string>().at(0), thread.at("wait_channel"),
                             thread.at("system_call"), thread.at("kernel_stack"),
                             thread.at("samples"), clocks_of(thread)});
  }
  return start;
}

TEST(ReleaseOne, ItsDoctorReportFollowsFromItsEvidence) {
  const Json stored =
      Json::parse(read_text_file(GRAPHBENCH_SOURCE "/tests/data/release1/doctor.json"));
  const Json& machine = stored.at("machine");
  Evidence evidence{.machine = {.facts = machine.at("facts"),
                                .gpus = machine.at("gpus"),
                                .unread = machine.at("unread"),
                                .nvml_took = time_of(machine.at("nvml_seconds"))}};
  for (const Json& start : stored.at("starts")) evidence.starts.push_back(start_of(start));

  const Json today = Json::parse(doctor_json(evidence, diagnose(evidence), false));
  EXPECT_EQ(today.at("findings").at(0).at("cause"), "connections");
  // A later release may add fields, and nothing else.
  for (const Json& change : Json::diff(stored, today)) EXPECT_EQ(change.at("op"), "add") << change;
}

}  // namespace
}  // namespace graphbench::doctor
