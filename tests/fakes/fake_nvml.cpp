// An NVML that knows only some questions. Its script's places are "nvmlInit" and "throttle"
// (return:N gives the bits of the reasons).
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
  *mode = 1;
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
