// A libcuda.so.1 with FAKE_GPUS pretend GPUs, or one. Its script's places are the names of its
// functions, "load", "exit", "gpuN" (for each that cuInit sees), "unheld" (a cuInit while no other
// process has the GPU), "connectionsN", "eager", "count" (return:N adds N to a kernel's runs),
// and "compile" (return:1 caches nothing).
#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>

#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>
#include <vector>

#include "tests/fakes/fake_graphs.h"
#include "tests/fakes/machine.h"
#include "tests/fakes/script.h"

namespace {

unsigned& kernel_runs() {
  static unsigned runs = 0;
  return runs;
}

bool& is_gpu_shared() {
  static bool is_shared = false;
  return is_shared;
}

int driver_version() {
  return fake::is_machine("525") ? 12000 : 12080;
}

std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

std::vector<int> visible_gpus() {
  std::vector<int> gpus(std::stoi(variable("FAKE_GPUS", "1")));
  std::iota(gpus.begin(), gpus.end(), 0);
  // A process sees the first MIG instance that it is shown, and no other.
  if (fake::is_machine("mig")) return {0};
  if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) return gpus;
  std::istringstream list(variable("CUDA_VISIBLE_DEVICES"));
  std::vector<int> found;
  for (std::string gpu; std::getline(list, gpu, ',') && std::stoul(gpu) < gpus.size();)
    found.push_back(std::stoi(gpu));
  return found;
}

/// A shared lock on a file stands for having the GPU open, until the process ends.
void open_gpu() {
  const std::string log = variable("FAKE_LOG");
  if (log.empty()) return;
  const int device = open((log + ".gpu").c_str(), O_RDONLY | O_CREAT, 0600);
  const bool is_alone = flock(device, LOCK_EX | LOCK_NB) == 0;
  if (flock(device, LOCK_SH) != 0) std::abort();
  if (is_alone) fake::arrive("unheld");
  is_gpu_shared() = !is_alone;
}

/// Like the real one, it compiles whatever is not in its cache, unless told to cache nothing, and
/// keeps an index even in an empty cache.
void use_jit_cache() {
  const std::string folder = variable("CUDA_CACHE_PATH");
  if (!folder.empty()) std::ofstream(folder + "/index", std::ios::app) << "used";
  if (variable("CUDA_CACHE_DISABLE") == "1") {
    fake::arrive("compile");
  } else if (!folder.empty() && !std::ifstream(folder + "/entry") && fake::arrive("compile") == 0) {
    std::ofstream(folder + "/entry") << "code";
  }
}

/// Calls a function of the fake CUPTI's, if that is loaded.
bool ask_cupti(const char* function) {
  void* cupti = dlopen("libcupti.so.1", RTLD_NOW | RTLD_NOLOAD);
  return cupti != nullptr && reinterpret_cast<bool (*)()>(dlsym(cupti, function))();
}

/// `work` is done inside the call.
CUresult scripted(const char* function, void (*work)() = nullptr) {
  if (work != nullptr) work();
  ask_cupti("fake_report_call");
  return static_cast<CUresult>(fake::arrive(function));
}

template <typename Value>
CUresult give(Value* destination, Value value) {
  *destination = value;
  return CUDA_SUCCESS;
}

CUresult printed(int result) {
  return result < 0 ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

[[gnu::constructor]] void on_load() {
  fake::arrive("load");
}

[[gnu::destructor]] void on_process_exit() {
  fake::arrive("exit");
}

}  // namespace

void fake::pay_for_cupti() {
  if (ask_cupti("fake_is_attached")) arrive("attached");
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned /*flags*/) {
  const auto result = static_cast<CUresult>(fake::arrive("cuInit"));
  for (const int gpu : visible_gpus()) fake::arrive("gpu" + std::to_string(gpu));
  if (visible_gpus().empty()) return CUDA_ERROR_NO_DEVICE;
  open_gpu();
  if (fake::is_machine("wsl") && dlopen(variable("FAKE_WSL_DRIVER").c_str(), RTLD_NOW) == nullptr)
    return CUDA_ERROR_NO_DEVICE;
  return result;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  if (error == CUDA_ERROR_NO_DEVICE) return give(name, "CUDA_ERROR_NO_DEVICE");
  if (error == CUDA_ERROR_ILLEGAL_ADDRESS) return give(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) {
  return give(version, driver_version());
}

CUresult cuDeviceGetCount(int* count) {
  return give(count, static_cast<int>(visible_gpus().size()));
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return give(device, ordinal);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  return printed(std::snprintf(name, size, "Fake GPU"));
}

CUresult cuDeviceGetPCIBusId(char* address, int size, CUdevice device) {
  return printed(std::snprintf(address, size, "0000:%02X:00.0", 0x4F + visible_gpus().at(device)));
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice /*device*/) {
  for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>(0x11 * i);
  if (const std::string shown = variable("CUDA_VISIBLE_DEVICES"); shown.starts_with("MIG-"))
    uuid->bytes[0] = static_cast<char>(std::stoi(shown.substr(4, 2), nullptr, 16));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  // The last in the cuda.h of that version.
  if (attribute < 1 || attribute > (driver_version() == 12000 ? 129 : 143))
    return CUDA_ERROR_INVALID_VALUE;
  const bool has_mps = fake::is_machine("mps");
  if (attribute == CU_DEVICE_ATTRIBUTE_MPS_ENABLED) return give(value, has_mps ? 1 : 0);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && (has_mps || fake::is_machine("exclusive")))
    return give<int>(value, CU_COMPUTEMODE_EXCLUSIVE_PROCESS);
  if (attribute != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, 0);
  return give(value, fake::is_machine("volta") ? 7 : 9);
}

// The label keeps it clear of cuda.h, whose cuCtxCreate differs between versions.
CUresult create_second_context() asm("cuCtxCreate_v2");
CUresult create_second_context() {
  return fake::is_machine("exclusive") ? CUDA_ERROR_DEVICE_UNAVAILABLE : scripted("cuCtxCreate");
}

CUresult cuCtxPopCurrent(CUcontext* /*context*/) {
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice /*device*/) {
  if (fake::is_machine("exclusive") && is_gpu_shared()) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  return scripted("cuDevicePrimaryCtxRetain", [] {
    fake::arrive("connections" + variable("CUDA_DEVICE_MAX_CONNECTIONS", "8"));
  });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  *total = std::size_t{1} << 40;
  *free = *total - fake::bytes_in_graphs();
  return scripted("cuMemGetInfo");
}

CUresult cuMemHostAlloc(void** address, size_t /*bytes*/, unsigned /*flags*/) {
  *address = address;
  return scripted("cuMemHostAlloc");
}

CUresult cuCtxSetCurrent(CUcontext /*context*/) {
  return CUDA_SUCCESS;
}

CUresult cuProfilerStop() {
  return CUDA_SUCCESS;
}

CUresult cuProfilerStart() {
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext /*context*/) {
  return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int* /*least*/, int* /*greatest*/) {
  return scripted("cuCtxGetStreamPriorityRange");
}

CUresult cuModuleLoadData(CUmodule* /*module*/, const void* /*image*/) {
  kernel_runs() = 0;
  if (fake::is_machine("volta")) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  return scripted("cuModuleLoadData", [] {
    use_jit_cache();
    if (variable("CUDA_MODULE_LOADING") == "EAGER") fake::arrive("eager");
  });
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
                        unsigned block_z, unsigned shared, CUstream /*stream*/,
                        void** /*arguments*/, void** extra) {
  // These arguments come on the stack, and must have survived the tap. A node's check has the
  // second.
  const bool is_whole =
      ((block_z == 6 && shared == 7) || (block_z == 1 && shared == 0)) && extra == nullptr;
  if (fake::capture_kernel()) return is_whole ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  kernel_runs() += 1 + fake::arrive("count");
  return scripted("cuLaunchKernel");
}

// Of CUDA 13.3, whose header a build may lack. Its bytes are third, and its stream is last.
CUresult cuMemcpyWithAttributesAsync_ptsz(CUdeviceptr /*to*/, CUdeviceptr /*from*/, size_t bytes,
                                          void* /*attributes*/, CUstream stream) {
  return bytes == 24 && stream == nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxSynchronize() {
  return scripted("cuCtxSynchronize");
}

CUresult cuMemcpyDtoH(void* destination, CUdeviceptr /*source*/, size_t /*bytes*/) {
  fake::arrive("cuMemcpyDtoH");
  return give(static_cast<unsigned*>(destination), kernel_runs());
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
