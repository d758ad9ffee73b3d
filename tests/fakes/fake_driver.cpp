// A libcuda.so.1 with FAKE_GPUS pretend GPUs, or one. Its script's places are the names of its
// functions, "load", "exit", "gpuN" (for each in CUDA_VISIBLE_DEVICES), "count" (return:N adds N to
// a kernel's runs), "mode" (return:N is the compute mode) and "compile" (return:1 caches nothing).
#include <cuda.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "tests/fakes/script.h"

namespace {

unsigned& kernel_runs() {
  static unsigned runs = 0;
  return runs;
}

int visible_gpus() {
  const char* installed = std::getenv("FAKE_GPUS");
  const int count = installed != nullptr ? std::stoi(installed) : 1;
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) return count;
  std::istringstream list(visible);
  int found = 0;
  for (std::string gpu; std::getline(list, gpu, ',') && std::stoi(gpu) < count; ++found) {
    fake::arrive("gpu" + gpu);
  }
  return found;
}

/// Like the real one, it compiles whatever is not in its cache, unless told to cache nothing.
void use_jit_cache() {
  const char* folder = std::getenv("CUDA_CACHE_PATH");
  if (folder == nullptr) return;
  const std::string entry = std::string(folder) + "/entry";
  if (!std::ifstream(entry) && fake::arrive("compile") == 0) std::ofstream(entry) << "code";
}

CUresult scripted(const char* function) {
  return static_cast<CUresult>(fake::arrive(function));
}

template <typename Value>
CUresult give(Value* destination, Value value) {
  *destination = value;
  return CUDA_SUCCESS;
}

CUresult give_text(char* destination, int size, const char* text) {
  return std::snprintf(destination, size, "%s", text) < 0 ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

[[gnu::constructor]] void on_load() {
  fake::arrive("load");
}

[[gnu::destructor]] void on_process_exit() {
  fake::arrive("exit");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned /*flags*/) {
  const CUresult result = scripted("cuInit");
  return visible_gpus() == 0 ? CUDA_ERROR_NO_DEVICE : result;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  if (error == CUDA_ERROR_NO_DEVICE) return give(name, "CUDA_ERROR_NO_DEVICE");
  if (error == CUDA_ERROR_ILLEGAL_ADDRESS) return give(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) {
  return give(version, 12080);
}

CUresult cuDeviceGetCount(int* count) {
  return give(count, visible_gpus());
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return give(device, ordinal);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  return give_text(name, size, "Fake GPU");
}

CUresult cuDeviceGetPCIBusId(char* address, int size, CUdevice /*device*/) {
  return give_text(address, size, "0000:4F:00.0");
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice /*device*/) {
  for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>(0x11 * i);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) return give(value, fake::arrive("mode"));
  return give(value, attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice /*device*/) {
  return scripted("cuDevicePrimaryCtxRetain");
}

CUresult cuCtxSetCurrent(CUcontext /*context*/) {
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* /*module*/, const void* /*image*/) {
  kernel_runs() = 0;
  use_jit_cache();
  return scripted("cuModuleLoadData");
}

CUresult cuModuleGetFunction(CUfunction* /*function*/, CUmodule /*module*/, const char* /*name*/) {
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* /*address*/, size_t* /*bytes*/, CUmodule /*module*/,
                           const char* /*name*/) {
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction /*function*/, unsigned /*grid_x*/, unsigned /*grid_y*/,
                        unsigned /*grid_z*/, unsigned /*block_x*/, unsigned /*block_y*/,
                        unsigned /*block_z*/, unsigned /*shared*/, CUstream /*stream*/,
                        void** /*arguments*/, void** /*extra*/) {
  kernel_runs() += 1 + fake::arrive("count");
  return scripted("cuLaunchKernel");
}

CUresult cuCtxSynchronize() {
  return scripted("cuCtxSynchronize");
}

CUresult cuMemcpyDtoH(void* destination, CUdeviceptr /*source*/, size_t /*bytes*/) {
  return give(static_cast<unsigned*>(destination), kernel_runs());
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
