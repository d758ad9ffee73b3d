#include "bench/probe/nvml.h"

#include <fmt/format.h>

#include <array>
#include <functional>

#include "support/list_text.h"

// NVML's ABI is stable, and the few types needed are declared here so that building the runner
// needs no toolkit.
namespace graphbench::probe {
namespace {

constexpr unsigned kSmClock = 1;
constexpr unsigned kMemoryClock = 2;

struct ProcessInfo {
  unsigned pid;
  unsigned long long used_memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct PciInfo {
  std::array<char, 16> legacy_address;
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned device_id;
  unsigned subsystem_id;
  std::array<char, 32> address;
};

struct FabricInfo {
  std::array<unsigned char, 16> cluster;
  int status;
  unsigned clique;
  unsigned char state;
};

struct ConfidentialState {
  unsigned environment;
  unsigned feature;
  unsigned developer_mode;
};

/// By bit, from the lowest.
constexpr std::array kThrottleReasons = {"idle",        "application_clocks", "sw_power_cap",
                                         "hw_slowdown", "sync_boost",         "sw_thermal",
                                         "hw_thermal",  "hw_power_brake",     "display_clocks"};

const char* switch_text(unsigned mode) {
  return mode != 0 ? "enabled" : "disabled";
}

void ask(protocol::Facts& described, const char* key,
         const std::function<std::string()>& question) {
  try {
    described.facts[key] = question();
  } catch (const std::runtime_error& error) {
    described.facts[key] = fmt::format("unknown ({})", error.what());
  }
}

}  // namespace

template <typename... Arguments>
void Nvml::call(const char* name, Arguments... arguments) const {
  const int result = library_.get<int(Arguments...)>(name)(arguments...);
  if (result == 0) return;
  throw std::runtime_error(
      fmt::format("{}: {}", name, library_.get<const char*(int)>("nvmlErrorString")(result)));
}

template <typename... Arguments>
std::string Nvml::text(const char* function, Arguments... arguments) const {
  std::array<char, 128> buffer{};
  call(function, arguments..., buffer.data(), static_cast<unsigned>(buffer.size()) - 1);
  return buffer.data();
}

Nvml::Nvml() {
  call("nvmlInit_v2");
}

Nvml::~Nvml() {
  auto* shut_down = library_.find<int()>("nvmlShutdown");
  if (shut_down == nullptr || shut_down() != 0) std::fputs("nvmlShutdown failed\n", stderr);
}

protocol::Facts Nvml::describe_gpu(const std::string& pci_address) const {
  Device device = nullptr;
  call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device);

  protocol::Facts described = describe_use(device);
  ask(described, "gpu_sm_clock_mhz",
      [&] { return clock(device, "nvmlDeviceGetClockInfo", kSmClock); });
  ask(described, "gpu_sm_clock_max_mhz",
      [&] { return clock(device, "nvmlDeviceGetMaxClockInfo", kSmClock); });
  ask(described, "gpu_memory_clock_mhz",
      [&] { return clock(device, "nvmlDeviceGetClockInfo", kMemoryClock); });
  ask(described, "gpu_throttle_reasons", [&] { return throttle_reasons(device); });
  return described;
}

protocol::Facts Nvml::describe_setup(unsigned index) const {
  Device device = nullptr;
  call("nvmlDeviceGetHandleByIndex_v2", index, &device);

  protocol::Facts described = describe_use(device);
  ask(described, "gpu_pci_address", [&] {
    PciInfo pci{};
    call("nvmlDeviceGetPciInfo_v3", device, &pci);
    return fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
  });
  ask(described, "gpu_name", [&] { return text("nvmlDeviceGetName", device); });
  ask(described, "gpu_gsp", [&] { return mode(device, "nvmlDeviceGetGspFirmwareMode"); });
  ask(described, "gpu_fabric", [&] { return fabric_state(device); });
  return described;
}

protocol::Facts Nvml::describe_system() const {
  protocol::Facts described;
  ask(described, "nvml_version", [&] { return text("nvmlSystemGetNVMLVersion"); });
  ask(described, "confidential_computing", [&] {
    ConfidentialState state{};
    call("nvmlSystemGetConfComputeState", &state);
    return switch_text(state.feature);
  });
  return described;
}

unsigned Nvml::count_gpus() const {
  unsigned count = 0;
  call("nvmlDeviceGetCount_v2", &count);
  return count;
}

protocol::Facts Nvml::describe_use(Device device) const {
  protocol::Facts described;
  ask(described, "gpu_persistence", [&] {
    unsigned current = 0;
    call("nvmlDeviceGetPersistenceMode", device, &current);
    return switch_text(current);
  });
  ask(described, "gpu_mig", [&] { return mode(device, "nvmlDeviceGetMigMode"); });
  ask(described, "gpu_other_processes", [&] { return other_processes(device); });
  return described;
}

std::string Nvml::mode(Device device, const char* function) const {
  unsigned current = 0;
  unsigned other = 0;
  call(function, device, &current, &other);
  return switch_text(current);
}

std::string Nvml::fabric_state(Device device) const {
  constexpr std::array kStates = {"none", "not started", "in progress", "ready"};
  FabricInfo fabric{};
  call("nvmlDeviceGetGpuFabricInfo", device, &fabric);
  if (fabric.state >= kStates.size()) return fmt::format("state {}", fabric.state);
  const bool has_failed = fabric.state + 1U == kStates.size() && fabric.status != 0;
  return has_failed ? fmt::format("failed with NVML error {}", fabric.status)
                    : kStates.at(fabric.state);
}

std::string Nvml::clock(Device device, const char* function, unsigned which) const {
  unsigned mhz = 0;
  call(function, device, which, &mhz);
  return std::to_string(mhz);
}

std::string Nvml::throttle_reasons(Device device) const {
  constexpr const char* kSince535 = "nvmlDeviceGetCurrentClocksEventReasons";
  unsigned long long bits = 0;
  call(library_.find<void()>(kSince535) != nullptr ? kSince535
                                                   : "nvmlDeviceGetCurrentClocksThrottleReasons",
       device, &bits);
  std::vector<std::string> reasons;
  for (std::size_t bit = 0; bits != 0; ++bit, bits >>= 1U) {
    if ((bits & 1U) == 0) continue;
    reasons.push_back(bit < kThrottleReasons.size() ? kThrottleReasons.at(bit)
                                                    : fmt::format("bit_{}", bit));
  }
  return list_text(reasons);
}

// No worker is alive while the probe runs, so every process is another's.
std::string Nvml::other_processes(Device device) const {
  std::vector<ProcessInfo> processes(1024);
  auto count = static_cast<unsigned>(processes.size());
  call("nvmlDeviceGetComputeRunningProcesses_v3", device, &count, processes.data());
  processes.resize(count);
  std::vector<std::string> pids;
  pids.reserve(count);
  for (const ProcessInfo& process : processes) pids.push_back(fmt::format("pid {}", process.pid));
  return list_text(pids);
}

}  // namespace graphbench::probe
