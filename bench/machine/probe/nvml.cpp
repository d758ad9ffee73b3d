#include "bench/machine/probe/nvml.h"

#include <fmt/format.h>

#include <array>
#include <functional>

#include "model/fact_keys.h"
#include "support/shared_library.h"
#include "support/strings.h"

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

struct ConfidentialSettings {
  unsigned version = sizeof(ConfidentialSettings) | 1U << 24;
  ConfidentialState state;
  unsigned multi_gpu_mode;
};

/// The index is the reason's bit in NVML's mask.
constexpr std::array kThrottleReasons = {"idle",        "application_clocks", "sw_power_cap",
                                         "hw_slowdown", "sync_boost",         "sw_thermal",
                                         "hw_thermal",  "hw_power_brake",     "display_clocks"};
/// The bits of the reasons that begin with sw_ or hw_.
constexpr unsigned kHarmfulThrottling = 0b1110'1100;

const char* switch_text(unsigned mode) {
  return mode != 0 ? "enabled" : "disabled";
}

using Device = void*;
using protocol::ProbeAnswers;

/// NVML comes with the driver, so it is loaded at run time.
const SharedLibrary& nvml() {
  static const SharedLibrary library("libnvidia-ml.so.1");
  return library;
}

std::string error_text(int error) {
  return nvml().get<const char*(int)>("nvmlErrorString")(error);
}

template <typename... Arguments>
void call(const char* name, Arguments... arguments) {
  const int result = nvml().get<int(Arguments...)>(name)(arguments...);
  if (result == 0) return;
  throw std::runtime_error(fmt::format("{}: {}", name, error_text(result)));
}

/// Calls an NVML function whose last argument receives the answer.
template <typename Value, typename... Arguments>
Value read(const char* function, Arguments... arguments) {
  Value value{};
  call(function, arguments..., &value);
  return value;
}

template <typename... Arguments>
std::string text(const char* function, Arguments... arguments) {
  std::array<char, 128> buffer{};
  call(function, arguments..., buffer.data(), static_cast<unsigned>(buffer.size()) - 1);
  return buffer.data();
}

/// Calls an NVML function that gives a mode and a second number, and returns only the mode.
std::string mode(const char* function, Device device) {
  unsigned current = 0;
  read<unsigned>(function, device, &current);
  return switch_text(current);
}

std::string fabric_state(Device device) {
  constexpr std::array kStates = {"none", "not started", "in progress", "ready"};
  const auto fabric = read<FabricInfo>("nvmlDeviceGetGpuFabricInfo", device);
  if (fabric.state >= kStates.size()) return fmt::format("state {}", fabric.state);
  const bool has_failed = fabric.state + 1U == kStates.size() && fabric.status != 0;
  return has_failed ? fmt::format("failed with NVML error {}", fabric.status)
                    : kStates.at(fabric.state);
}

std::string throttle_reasons(Device device, ProbeAnswers& answers) {
  constexpr const char* kSince535 = "nvmlDeviceGetCurrentClocksEventReasons";
  const auto bits = read<unsigned long long>(nvml().find<void()>(kSince535) != nullptr
                                                 ? kSince535
                                                 : "nvmlDeviceGetCurrentClocksThrottleReasons",
                                             device);
  std::vector<std::string> reasons;
  for (std::size_t bit = 0; bit < 64; ++bit) {
    if ((bits >> bit & 1U) == 0) continue;
    reasons.push_back(bit < kThrottleReasons.size() ? kThrottleReasons.at(bit)
                                                    : fmt::format("bit_{}", bit));
  }
  if ((bits & kHarmfulThrottling) != 0)
    answers.warnings.push_back("the GPU is throttled (" + list_text(reasons) + ")");
  return list_text(reasons);
}

/// With Protected PCIe, `feature` is off, and only the newer of the two functions shows the mode.
std::string confidential_computing() {
  try {
    const auto settings = read<ConfidentialSettings>("nvmlSystemGetConfComputeSettings");
    return switch_text(settings.state.feature | settings.multi_gpu_mode);
  } catch (const std::runtime_error&) {
    return switch_text(read<ConfidentialState>("nvmlSystemGetConfComputeState").feature);
  }
}

// No worker is alive while the probe runs, so every process on the GPU belongs to someone else.
// Under MPS only the clients are listed, because the server is always there and does no work
// itself.
std::string other_processes(Device device, bool has_mps, ProbeAnswers& answers) {
  std::vector<ProcessInfo> processes(1024);
  auto count = static_cast<unsigned>(processes.size());
  call(has_mps ? "nvmlDeviceGetMPSComputeRunningProcesses_v3"
               : "nvmlDeviceGetComputeRunningProcesses_v3",
       device, &count, processes.data());
  std::vector<std::string> pids(count);
  for (unsigned i = 0; i < count; ++i) pids[i] = fmt::format("pid {}", processes.at(i).pid);
  if (count > 0) {
    answers.warnings.push_back("other processes use this GPU (" + list_text(pids) +
                               "), which can make launches many times slower");
  }
  return list_text(pids);
}

void ask(ProbeAnswers& answers, const char* key, const std::function<std::string()>& question) {
  try {
    answers.facts[key] = question();
  } catch (const std::runtime_error& error) {
    answers.unread[key] = error.what();
  }
}

ProbeAnswers describe_use(Device device, bool has_mps) {
  ProbeAnswers answers{.is_of_gpu = true};
  ask(answers, kPersistenceKey,
      [&] { return switch_text(read<unsigned>("nvmlDeviceGetPersistenceMode", device)); });
  ask(answers, kMigKey, [&] { return mode("nvmlDeviceGetMigMode", device); });
  ask(answers, kOtherProcessesKey, [&] { return other_processes(device, has_mps, answers); });
  return answers;
}

/// Reads the state that affects a benchmark's figures.
ProbeAnswers describe_speed(Device device, bool has_mps) {
  ProbeAnswers answers = describe_use(device, has_mps);
  const auto ask_clock = [&](const char* key, const char* function, unsigned which) {
    ask(answers, key, [&] { return std::to_string(read<unsigned>(function, device, which)); });
  };
  ask_clock(kSmClockKey, "nvmlDeviceGetClockInfo", kSmClock);
  ask_clock("gpu_sm_clock_max_mhz", "nvmlDeviceGetMaxClockInfo", kSmClock);
  ask_clock("gpu_memory_clock_mhz", "nvmlDeviceGetClockInfo", kMemoryClock);
  ask(answers, kThrottleKey, [&] { return throttle_reasons(device, answers); });
  return answers;
}

/// Reads the state that affects how a GPU starts.
ProbeAnswers describe_setup(unsigned index) {
  constexpr int kNoPermission = 4;
  Device device = nullptr;
  if (const int error =
          nvml().get<int(unsigned, Device*)>("nvmlDeviceGetHandleByIndex_v2")(index, &device)) {
    return {.facts = {{(error == kNoPermission ? kForbiddenGpuPrefix : kLostGpuPrefix) +
                           std::to_string(index),
                       error_text(error)}}};
  }
  ProbeAnswers answers = describe_use(device, false);
  ask(answers, kGpuAddressKey, [&] {
    const auto pci = read<PciInfo>("nvmlDeviceGetPciInfo_v3", device);
    return fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
  });
  ask(answers, kGpuNameKey, [&] { return text("nvmlDeviceGetName", device); });
  ask(answers, kGspKey, [&] { return mode("nvmlDeviceGetGspFirmwareMode", device); });
  ask(answers, kFabricKey, [&] { return fabric_state(device); });
  return answers;
}

struct NvmlSession {
  NvmlSession() { call("nvmlInit_v2"); }
  NvmlSession(const NvmlSession&) = delete;
  NvmlSession& operator=(const NvmlSession&) = delete;
  ~NvmlSession() {
    auto* shut_down = nvml().find<int()>("nvmlShutdown");
    if (shut_down == nullptr || shut_down() != 0) std::fputs("nvmlShutdown failed\n", stderr);
  }
};

}  // namespace

void describe_gpus(const std::string& pci_address, bool has_mps, const protocol::Sender& sender) {
  const NvmlSession session;
  if (pci_address != "all")
    return sender.send(describe_speed(
        read<Device>("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str()), has_mps));
  ProbeAnswers system;
  ask(system, kNvmlVersionKey, [] { return text("nvmlSystemGetNVMLVersion"); });
  ask(system, kConfidentialKey, confidential_computing);
  sender.send(system);
  // Each GPU is sent by itself, so that one that freezes does not take the others' answers with it.
  for (unsigned index = 0, count = read<unsigned>("nvmlDeviceGetCount_v2"); index < count; ++index)
    sender.send(describe_setup(index));
}

}  // namespace graphbench::probe
