#include "bench/targets/setup.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/machine/host_facts.h"
#include "bench/tools/traced_run.h"
#include "bench/versions/version_store.h"
#include "support/errors.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWorkerName = "graphbench-worker";
constexpr const char* kVisibleDevices = "CUDA_VISIBLE_DEVICES";

void require_file(const fs::path& path, const std::string& flag) {
  std::error_code error;
  if (fs::is_regular_file(path, error)) return;
  throw UsageError(fmt::format("{}: cannot use {}: {}", flag, path.string(),
                               error ? error.message() : "it is not a file"));
}

/// The flags that would give this set-up, quoted for a shell.
std::string setup_flags(const Setup& setup) {
  std::string flags;
  const auto add = [&](const std::string& flag, const std::string& value,
                       const std::string& usual = "") {
    if (value != usual) flags += fmt::format(" --{}={}", flag, shell_quoted(value));
  };
  add("worker", setup.worker, beside_this_program(kWorkerName));
  add("device", setup.device, "0");
  add("driver", setup.driver_version.empty() ? setup.driver : setup.driver_version);
  add("cupti", setup.cupti_version.empty() ? setup.cupti : setup.cupti_version);
  for (const auto& [name, tool] : setup.tools) add(name, tool.program);
  for (const auto& [name, value] : setup.environment) add("env", fmt::format("{}={}", name, value));
  return std::string(trimmed(flags));
}

/// Before driver 570 a process can use only one MIG instance, so the wanted one is made the only
/// visible device.
Setup with_instance_alone(Setup setup) {
  const std::string entry = device_entry(setup);
  if (!entry.starts_with("MIG-")) return setup;
  const Environment environment = worker_environment(setup);
  if (environment.contains(kVisibleDevices) &&
      std::ranges::count(split(environment.at(kVisibleDevices), ','), entry) == 0)
    throw UsageError(fmt::format("--device={} is not in {}", entry, kVisibleDevices));
  setup.environment[kVisibleDevices] = entry;
  setup.device = "0";
  return setup;
}

}  // namespace

Setup validated(Setup setup) {
  if (setup.worker.empty()) {
    setup.worker = beside_this_program(kWorkerName);
    if (!fs::exists(setup.worker)) {
      throw UsageError(fmt::format(
          "{} does not exist. A build without CUDA has no worker; name one with --worker=FILE",
          setup.worker));
    }
  }
  require_file(setup.worker, "--worker");
  setup.worker = fs::absolute(setup.worker);
  std::tie(setup.driver, setup.driver_version) = choose_library(versions::kDriver, setup.driver);
  std::tie(setup.cupti, setup.cupti_version) = choose_library(versions::kCupti, setup.cupti);
  if (!setup.driver.empty()) {
    require_file(fs::path(setup.driver) / "libcuda.so.1", "--driver");
    setup.driver = fs::canonical(setup.driver);
    if (setup.driver.find_first_of(":;") != std::string::npos) {
      throw UsageError("--driver: the loader cannot search a folder with ':' or ';' in its path");
    }
  }
  if (!setup.cupti.empty()) {
    require_file(setup.cupti, "--cupti");
    setup.cupti = fs::canonical(setup.cupti);
  }
  for (auto& [name, tool] : setup.tools) {
    require_file(tool.program, "--" + name);
    tool.program = fs::absolute(tool.program);
  }
  if (!Pattern("^(0|[1-9][0-9]{0,3}|GPU-[-0-9a-f]{36}|MIG-[-0-9a-fGPU/]{36,48})$")
           .is_in(setup.device)) {
    throw UsageError(fmt::format(
        "--device={}: give a number from 0, or a UUID as nvidia-smi -L prints it", setup.device));
  }
  return setup.is_device_given ? with_instance_alone(std::move(setup)) : setup;
}

Environment worker_environment(const Setup& setup) {
  Environment environment = setup.environment;
  environment.merge(own_environment());
  // Google Benchmark in the worker would read these as flags, but they are meant for the runner.
  std::erase_if(environment,
                [](const auto& entry) { return entry.first.starts_with("BENCHMARK_"); });
  if (!setup.driver.empty()) {
    // The driver loads its JIT compiler by name, and must find its own.
    std::string& search_path = environment["LD_LIBRARY_PATH"];
    search_path = setup.driver + (search_path.empty() ? "" : ":") + search_path;
  }
  return environment;
}

Command worker_command(const Setup& setup, protocol::Request request) {
  request.supervised = true;
  request.device = setup.device;
  request.driver = setup.driver;
  request.cupti = setup.cupti;
  request.replay = setup.replay;
  Command command{protocol::to_arguments(request), worker_environment(setup)};
  command.arguments.insert(command.arguments.begin(), setup.worker);
  return command;
}

Command probe_command(const Setup& setup, const std::string& pci_address, bool has_mps) {
  return {{beside_this_program("graphbench-probe"), pci_address, has_mps ? "mps" : ""},
          worker_environment(setup)};
}

CuptiChoice find_cupti(const Setup& setup, const std::string& state, const Executor& execute) {
  const Transcript transcript =
      execute(worker_command(setup, {.catalogue = true, .state = state}), {kCatalogueTimeout})
          .front();
  if (const auto* failure = transcript.find<Failure>()) return {.absence = failure->detail};
  return {transcript.facts()[kCuptiLibraryKey]};
}

Setup with_profilers(Setup setup, const std::vector<protocol::Row>& rows,
                     const std::vector<std::string>& named, const Executor& execute) {
  std::set<std::string> states;
  for (const protocol::Row& row : rows) states.insert(row.state);
  std::map<std::string, ToolChoice> chosen;
  for (const std::string& state : states) {
    const bool is_named = std::ranges::count(named, state) > 0;
    const auto require = [&](const std::string& absence) {
      if (is_named && !absence.empty())
        throw UsageError(fmt::format("--profilers={}: {}", state, absence));
    };
    // A user's program is not checked, because it may bring its own CUPTI.
    if (is_named && is_cupti_state(state) && !rows.front().metric.is_of_program())
      require(find_cupti(setup, state, execute).absence);
    const Tool* tool = tool_for_state(state);
    if (tool == nullptr) continue;
    const auto [entry, is_new] = chosen.try_emplace(std::string(tool->name));
    if (is_new)
      entry->second =
          choose_tool(*tool, setup.tools[entry->first].program, worker_environment(setup), execute);
    require(entry->second.absence);
  }
  if (!setup.kept_traces.empty()) prepare_trace_folder(setup.kept_traces);
  setup.tools = std::move(chosen);
  return setup;
}

std::string visible_devices(const Environment& environment, const std::vector<int>& gpus) {
  const auto limit = environment.find(kVisibleDevices);
  if (limit == environment.end()) return fmt::to_string(fmt::join(gpus, ","));
  const std::vector<std::string> allowed = split(limit->second, ',');
  std::vector<std::string> chosen;
  for (const int gpu : gpus) {
    if (static_cast<std::size_t>(gpu) < allowed.size()) chosen.push_back(allowed[gpu]);
  }
  return fmt::to_string(fmt::join(chosen, ","));
}

Setup seeing_only(Setup setup, const std::vector<int>& gpus) {
  if (gpus.empty()) return setup;
  const std::string visible = visible_devices(worker_environment(setup), gpus);
  setup.environment[kVisibleDevices] = visible;
  setup.device = "0";
  return setup;
}

std::string device_entry(const Setup& setup) {
  if (setup.device.find('-') != std::string::npos) return setup.device;
  return visible_devices(worker_environment(setup), {std::stoi(setup.device)});
}

std::string with_placeholders_filled(std::string path, const Setup& setup) {
  const std::string entry = device_entry(setup);
  for (auto [key, value] : {std::pair<std::string, std::string>{"{host}", host_name()},
                            {"{device}", entry.empty() ? setup.device : entry}}) {
    std::ranges::replace(value, '/', '-');
    for (std::size_t at = 0; (at = path.find(key, at)) != std::string::npos; at += value.size())
      path.replace(at, key.size(), value);
  }
  return path;
}

Run describe_setup(const Setup& setup) {
  Run run = describe_host();
  run.context.insert({{kExecutableKey, setup.worker}, {kSetupKey, setup_flags(setup)}});
  for (const auto& [name, tool] : setup.tools) {
    if (!tool.version.empty()) run.context[name + "_version"] = tool.version;
  }
  for (const auto& [name, value] : worker_environment(setup)) {
    // Results get shared, so only variables that bear on them are recorded.
    if (name.starts_with("CUDA_") || name.starts_with("CUPTI_") || name == "LD_PRELOAD" ||
        setup.environment.contains(name))
      run.context[kVariablePrefix + name] = value;
  }
  return run;
}

}  // namespace graphbench::runner
