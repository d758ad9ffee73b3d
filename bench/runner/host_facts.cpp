#include "bench/runner/host_facts.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "analysis/text.h"
#include "bench/runner/job_runner.h"
#include "support/version.h"

namespace graphbench::runner {
namespace {

utsname system_names() {
  utsname system{};
  check_system(uname(&system), "uname");
  return system;
}

std::string utc_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  if (gmtime_r(&now, &parts) == nullptr) check_system(-1, "gmtime_r");
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%T+00:00", &parts)};
}

std::string cpu_model() {
  for (const std::string& line : split(read_system_file("/proc/cpuinfo").value_or(""), '\n')) {
    if (line.starts_with("model name"))
      return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return "unknown";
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

/// Results get shared, so only variables that bear on them are recorded.
bool is_relevant(const std::string& variable, const Setup& setup) {
  return variable.starts_with("CUDA_") || variable.starts_with("CUPTI_") ||
         variable == "LD_PRELOAD" || setup.environment.contains(variable);
}

}  // namespace

std::string host_name() {
  return system_names().nodename;
}

Run describe_host(const Setup& setup) {
  const utsname system = system_names();
  Run run{.context = {{"date", utc_date()},
                      {"host_name", system.nodename},
                      {"executable", setup.worker},
                      {"library_build_type", build_type()},
                      {"cpu_model", cpu_model()},
                      {"os_kernel", fmt::format("{} {}", system.release, system.machine)},
                      {kSchemaKey, kSchemaVersion},
                      {kSetupKey, setup_flags(setup)},
                      {"graphbench_version", version()},
                      {"graphbench_commit", commit()}},
          .processor = describe_processor()};
  for (const auto& [name, tool] : setup.tools) {
    if (!tool.version.empty()) run.context[name + "_version"] = tool.version;
  }
  for (const auto& [name, value] : worker_environment(setup)) {
    if (is_relevant(name, setup)) run.context["env_" + name] = value;
  }
  return run;
}

std::string with_placeholders_filled(std::string path, const Setup& setup) {
  const bool is_uuid = setup.device.starts_with("GPU-");
  const std::string entry =
      is_uuid ? "" : visible_devices(worker_environment(setup), {std::stoi(setup.device)});
  for (auto [key, value] : {std::pair<std::string, std::string>{"{host}", host_name()},
                            {"{device}", entry.empty() ? setup.device : entry}}) {
    std::ranges::replace(value, '/', '-');
    for (std::size_t at = 0; (at = path.find(key, at)) != std::string::npos; at += value.size())
      path.replace(at, key.size(), value);
  }
  return path;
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
