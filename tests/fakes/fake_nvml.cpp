// An NVML that knows only some questions. Its script's places are "nvmlInit", "persistence"
// (return:1 turns it off) and "throttle" (return:N gives the bits of the reasons).
#include <cstdlib>

#include "tests/fakes/script.h"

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
  *mode = fake::arrive("persistence") == 0 ? 1 : 0;
  return 0;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  const char* installed = std::getenv("FAKE_GPUS");
  *count = installed != nullptr ? std::stoi(installed) : 1;
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** device) {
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

int nvmlDeviceGetMigMode(void* /*device*/, unsigned* /*current*/, unsigned* /*pending*/) {
  return 3;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* reasons) {
  *reasons = fake::arrive("throttle");
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
