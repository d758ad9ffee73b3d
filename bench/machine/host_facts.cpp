#include "bench/machine/host_facts.h"

#include <benchmark/benchmark.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <cmath>
#include <ctime>

#include "support/posix.h"
#include "support/strings.h"
#include "support/version.h"

namespace graphbench::runner {
namespace {

utsname system_names() {
  utsname system{};
  check_system(uname(&system), "uname");
  return system;
}

std::string cpu_model() {
  const std::string text = read_system_file(host_path("/proc/cpuinfo")).value_or("");
  Context fields;
  for (const std::string& line : split(text, '\n')) {
    const std::size_t colon = std::min(line.find(':'), line.size());
    fields.emplace(trimmed(line.substr(0, colon)),
                   trimmed(line.substr(std::min(colon + 1, line.size()))));
  }
  if (fields.contains("model name")) return fields["model name"];
  // An Arm CPU, such as Grace, has only numbers.
  if (!fields.contains("CPU part")) return kUnknownFact;
  return fmt::format("Arm CPU, implementer {}, part {}", fields["CPU implementer"],
                     fields["CPU part"]);
}

Processor describe_processor() {
  const benchmark::CPUInfo& info = benchmark::CPUInfo::Get();
  Processor processor{.count = info.num_cpus,
                      .mhz = static_cast<int>(std::lround(info.cycles_per_second / 1e6)),
                      .load_average = info.load_avg};
  if (info.scaling != benchmark::CPUInfo::UNKNOWN) {
    processor.scaling_enabled = info.scaling == benchmark::CPUInfo::ENABLED;
  }
  for (const auto& cache : info.caches) {
    processor.caches.push_back({cache.type, cache.level, cache.size, cache.num_sharing});
  }
  return processor;
}

}  // namespace

std::string host_name() {
  return system_names().nodename;
}

Run describe_host() {
  const utsname system = system_names();
  return {.context = {{kDateKey, fmt::format("{:%FT%T}+00:00", fmt::gmtime(std::time(nullptr)))},
                      {kHostNameKey, system.nodename},

                      {kBuildTypeKey, build_type()},
                      {kCpuModelKey, cpu_model()},
                      {"os_kernel", fmt::format("{} {}", system.release, system.machine)},
                      {kSchemaKey, kSchemaVersion},

                      {"graphbench_version", version()},
                      {kCommitKey, commit()}},
          .processor = describe_processor()};
}

Context describe_cost(Nanoseconds elapsed, Nanoseconds in_workers) {
  const auto seconds = [](Nanoseconds time) {
    return fmt::format("{:.2f}", static_cast<double>(time) / kSecond);
  };
  rusage usage{};
  check_system(getrusage(RUSAGE_SELF, &usage), "getrusage");
  return {{"graphbench_seconds", seconds(elapsed)},
          {"graphbench_worker_seconds", seconds(in_workers)},
          {"graphbench_runner_cpu_seconds", seconds(process_cpu_now())},
          {"graphbench_runner_peak_kib", std::to_string(usage.ru_maxrss)}};
}

}  // namespace graphbench::runner
