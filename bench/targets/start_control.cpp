#include "bench/targets/start_control.h"

#include <fmt/format.h>

#include <cmath>

#include "support/descriptive.h"
#include "support/errors.h"

namespace graphbench::runner {

std::optional<double> time_start_control_us(const Executor& execute) {
  // On a busy host each start waits for a CPU by chance, so one alone says little.
  constexpr int kStarts = 5;
  // With no environment, a preloaded library that slows the worker cannot slow the control too.
  const Command command{.arguments = {beside_this_program("graphbench-start-control")},
                        .sends_events = false};
  std::vector<double> logs;
  for (int start = 0; start < kStarts; ++start) {
    const Transcript ended = execute(command, {.phase_timeout = 60 * kSecond}).front();
    if (ended.ended_by(Failure::Kind::interrupted)) return std::nullopt;
    const Nanoseconds took =
        std::strtoll(ended.output_tail.c_str(), nullptr, 10) - ended.began.wall;
    if (ended.ending || took <= 0) {
      throw UsageError(fmt::format("{} did not give its time: {}", command.arguments.front(),
                                   ended.ending ? ended.ending->message() : ended.output_tail));
    }
    logs.push_back(std::log(static_cast<double>(took) / kMicrosecond));
  }
  return std::exp(mean(logs));
}

}  // namespace graphbench::runner
