// An NVML that knows only some questions. Its script's places are "nvmlInit", "persistence"
// (return:1 turns it off), "memory" (return:1 fills the GPU) and "throttle" (return:N gives the
// bits of the reasons).
#include <cstdlib>

#include "tests/fakes/machine.h"
#include "tests/fakes/script.h"

namespace {

enum Error {
  not_supported = 3,
  no_permission = 4,
  no_function = 13,
  lost = 15,
  wrong_version = 25
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() {
  return fake::arrive("nvmlInit");
}

int nvmlShutdown() {
  return 0;
}

const char* nvmlErrorString(int /*error*/) {
  return "Fake Error";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* /*address*/, void** /*device*/) {
  return 0;
}

int nvmlDeviceGetPersistenceMode(void* /*device*/, unsigned* mode) {
  if (fake::is_machine("wsl")) return not_supported;
  *mode = fake::arrive("persistence") == 0 ? 1 : 0;
  return 0;
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, unsigned long long* total_free_used) {
  total_free_used[1] = fake::arrive("memory") == 0 ? 1ULL << 36 : 1ULL << 28;
  return fake::is_machine("mig") ? no_permission : 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  const char* installed = std::getenv("FAKE_GPUS");
  *count = installed != nullptr ? std::stoi(installed) : 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** device) {
  if (index == 1 && fake::is_machine("lost")) return lost;
  if (index == 1 && fake::is_machine("forbidden")) return no_permission;
  static unsigned latest = 0;
  latest = index;
  *device = &latest;
  return 0;
}

int nvmlDeviceGetPciInfo_v3(void* device, unsigned* info) {
  constexpr int kBusWord = 5;
  info[kBusWord] = 0x4F + *static_cast<unsigned*>(device);
  return 0;
}

int nvmlDeviceGetMigMode(void* /*device*/, unsigned* current, unsigned* /*pending*/) {
  *current = 1;
  return fake::is_machine("mig") ? 0 : not_supported;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, unsigned* pids) {
  if (fake::is_machine("mig")) return no_permission;
  if (fake::is_machine("wsl")) return not_supported;
  *count = fake::is_machine("mps") ? 1 : 0;
  pids[0] = 4242;  // the server
  return 0;
}

int nvmlDeviceGetMPSComputeRunningProcesses_v3(void* /*device*/, unsigned* count,
                                               void* /*clients*/) {
  *count = 0;
  return 0;
}

int nvmlSystemGetConfComputeState(unsigned* state) {
  state[1] = fake::is_machine("confidential") ? 1 : 0;
  return fake::is_machine("525") ? no_function : 0;
}

int nvmlSystemGetConfComputeSettings(unsigned* settings) {
  if (settings[0] != 0x0100'0014) return wrong_version;
  settings[4] = fake::is_machine("protected-pcie") ? 1 : 0;
  // The confidential machine's driver is from before this function.
  return fake::is_machine("525") || fake::is_machine("confidential") ? no_function : 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* reasons) {
  *reasons = fake::arrive("throttle");
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
