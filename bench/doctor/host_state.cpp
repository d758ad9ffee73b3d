#include "bench/doctor/host_state.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "bench/machine/host_facts.h"
#include "bench/machine/jit_cache.h"
#include "support/strings.h"

namespace graphbench::doctor {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> read_value(const fs::path& path) {
  const std::optional<std::string> text = read_system_file(path);
  return text ? std::optional(std::string(trimmed(*text))) : std::nullopt;
}

/// The number that follows the first `label` in a file.
std::optional<std::int64_t> read_number(const char* path, std::string_view label) {
  const std::string text = read_system_file(host_path(path)).value_or("");
  const auto at = text.find(label);
  return at == std::string::npos ? std::nullopt
                                 : std::optional(std::atoll(text.c_str() + at + label.size()));
}

/// Returns each GPU's runtime power state, by PCI address.
Context power_states() {
  Context states;
  std::error_code absent;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(host_path("/sys/bus/pci/drivers/nvidia"), absent)) {
    const std::string address = entry.path().filename();
    const auto state = read_value(entry.path() / "power/runtime_status");
    if (state && is_same_pci_device(address, address)) states[address] = *state;
  }
  return states;
}

bool can_be_written(fs::path folder) {
  std::error_code unreachable;
  folder = fs::absolute(folder, unreachable);
  while (!fs::exists(folder, unreachable) && folder.has_relative_path())
    folder = folder.parent_path();
  return fs::is_directory(folder, unreachable) && access(folder.c_str(), W_OK | X_OK) == 0;
}

void describe_jit_cache(const Environment& environment, Machine& machine) {
  constexpr std::int64_t kDefaultLimit = 1 << 30;
  const fs::path folder = runner::jit_cache_folder(environment);
  const std::optional<std::int64_t> bytes = runner::jit_cache_bytes(folder);
  const std::string given_limit = value_in(environment, "CUDA_CACHE_MAXSIZE");
  const std::int64_t limit = given_limit.empty() ? kDefaultLimit : std::atoll(given_limit.c_str());
  std::string& state = machine.facts[kJitCacheKey] = "usable";
  if (bytes >= limit / 10 * 9) state = "full";
  if (!can_be_written(folder)) state = "unwritable";
  if (value_in(environment, "CUDA_CACHE_DISABLE") == "1") state = "disabled";
  machine.facts["jit_cache_folder"] = folder;
  if (bytes) {
    machine.facts["jit_cache_bytes"] = std::to_string(*bytes);
  } else {
    machine.unread["jit_cache_bytes"] = "the folder cannot be listed in a second";
  }
}

void describe_preloads(const Environment& environment, Machine& machine) {
  std::string names = value_in(environment, "LD_PRELOAD") + " " +
                      read_value(host_path("/etc/ld.so.preload")).value_or("");
  std::ranges::replace(names, ':', ' ');
  std::vector<std::string> libraries;
  std::vector<std::string> hooks;
  std::istringstream words(names);
  for (std::string library; words >> library;) {
    libraries.push_back(library);
    std::error_code absent;
    const auto code =
        fs::is_regular_file(library, absent) ? read_system_file(library) : std::nullopt;
    if (!code) {
      machine.unread[kCudaHooksKey] = library + " is not the path of a readable file";
    } else if (code->find("cuInit") != std::string::npos ||
               code->find("cuGetProcAddress") != std::string::npos) {
      hooks.push_back(library);
    }
  }
  machine.facts[kPreloadKey] = list_text(libraries);
  if (!hooks.empty() || !machine.unread.contains(kCudaHooksKey))
    machine.facts[kCudaHooksKey] = list_text(hooks);
}

std::string device_nodes() {
  std::set<std::string> nodes;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(host_path("/dev"), absent)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("nvidia") || entry.is_directory(absent)) continue;
    nodes.insert(access(entry.path().c_str(), R_OK | W_OK) == 0 ? name : name + " (no access)");
  }
  return list_text(nodes);
}

}  // namespace

void describe_host_state(const Environment& environment, Machine& machine) {
  const auto add = [&](const char* key, const char* path, const std::optional<std::string>& value) {
    (value ? machine.facts : machine.unread)[key] =
        value.value_or(fmt::format("{} is absent or unreadable", path));
  };
  const auto add_first_line = [&](const char* key, const char* path) {
    const std::optional<std::string> text = read_value(host_path(path));
    add(key, path, text ? std::optional(text->substr(0, text->find('\n'))) : std::nullopt);
  };
  add_first_line("memory_pressure", "/proc/pressure/memory");
  add_first_line("load_average", "/proc/loadavg");
  add_first_line(kHmmKey, "/sys/module/nvidia_uvm/parameters/uvm_disable_hmm");
  const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:");
  add(kFreeMemoryKey, "/proc/meminfo",
      kibibytes ? std::optional(fmt::format("{} MiB", *kibibytes / 1024)) : std::nullopt);

  std::set<std::string> power;
  for (const auto& [address, state] : power_states()) power.insert(state);
  add(kPowerKey, "/sys/bus/pci/drivers/nvidia",
      power.empty() ? std::nullopt : std::optional(list_text(power)));

  const std::string pipes = value_in(environment, "CUDA_MPS_PIPE_DIRECTORY");
  std::error_code absent;
  const bool has_pipe =
      fs::exists(fs::path(pipes.empty() ? "/tmp/nvidia-mps" : pipes) / "control", absent);
  machine.facts[kMpsPipeKey] = has_pipe ? "present" : "absent";
  machine.facts[kDeviceNodesKey] = device_nodes();
  for (const std::string name :
       {"LD_LIBRARY_PATH", "NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES"}) {
    if (environment.contains(name)) machine.facts[kVariablePrefix + name] = environment.at(name);
  }
  describe_jit_cache(environment, machine);
  describe_preloads(environment, machine);
}

HostCounters HostCounters::read(const Environment& environment) {
  const auto microseconds = read_number("/proc/pressure/memory", "total=");
  return {runner::jit_cache_bytes(runner::jit_cache_folder(environment)),
          read_number("/proc/vmstat", "compact_stall "),
          microseconds ? std::optional(*microseconds * kMicrosecond) : std::nullopt};
}

std::vector<std::string> suspended_gpus() {
  std::vector<std::string> addresses;
  for (const auto& [address, state] : power_states()) {
    if (state == "suspended") addresses.push_back(address);
  }
  return addresses;
}

Context private_names() {
  Context names;
  for (const std::string& host :
       {runner::host_name(), environment_variable("HOSTNAME").value_or("")}) {
    names[host] = names[host.substr(0, host.find('.'))] = "<host>";
  }
  for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"})
    names[environment_variable(variable).value_or("")] = "<user>";
  if (const passwd* user = getpwuid(getuid())) names[user->pw_name] = "<user>";
  if (const std::string home = environment_variable("HOME").value_or(""); home.size() > 1)
    names[home] = "<home>";
  return names;
}

}  // namespace graphbench::doctor
