#include "bench/worker/cold_start.h"

#include <fmt/format.h>

#include <array>
#include <thread>

#include "bench/worker/cuda/cuda_check.h"
#include "model/fact_keys.h"
#include "model/fact_text.h"

#define DRIVER(name) GRAPHBENCH_DRIVER_FUNCTION(*driver_, name)

namespace graphbench::worker {

ColdStart::ColdStart(Phases& phases, const protocol::Request& request)
    : phases_(phases), request_(request) {
  phases_.time_and_record("LoadDriver", [&] { driver_.emplace(request_.driver); });
}

void ColdStart::reach_first_kernel() {
  initialize();
  choose_device(request_.device);
  if (request_.shares_gpu && is_exclusive())
    throw Unsupported("the GPU's compute mode admits one process at a time");
  run_first_kernel();
}

CUfunction ColdStart::run_first_kernel() {
  phases_.time_and_record(kContextPhase, [&] { create_context(); });

  Module module = load_module(kModulePhase, graphbench_sass_1);
  compiled_from_ptx_ = module.result == CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (compiled_from_ptx_) module = load_module(kModulePhase, graphbench_ptx_1);
  if (module.result == CUDA_ERROR_NO_BINARY_FOR_GPU) {
    throw Unsupported(fmt::format(
        "this CUDA {} build has no code for a GPU of compute capability {}. A build with "
        "GRAPHBENCH_PRESET=portable runs on 7.0 and later",
        cuda_version_text(CUDART_VERSION), compute_capability()));
  }
  driver_->check(module.result, "loading the module");
  phases_.record(kModulePhase, module.load_took);

  const Clocks took = phases_.time("FirstKernel", [&] { driver_->run_kernel(module.kernel); });
  const Clocks end = Clocks::now();
  check_one_run(module);
  phases_.record("FirstKernel", took);
  phases_.record_milestone(kTotalPhase, end);
  return module.kernel;
}

void ColdStart::initialize() {
  CUresult result = CUDA_SUCCESS;
  const Clocks took = phases_.time(kCuInitPhase, [&] { result = DRIVER(cuInit).address(0); });
  if (request_.gpus == 0 || result != CUDA_ERROR_NO_DEVICE) {
    driver_->check(result, "cuInit");
    phases_.record(kCuInitPhase, took);
    phases_.enter("ChooseDevice");
    driver_->call(DRIVER(cuDeviceGetCount), &device_count_);
  }
  if (request_.gpus > 0 && request_.gpus != static_cast<std::size_t>(device_count_)) {
    throw Unsupported("more GPUs are needed than are visible here");
  }
  if (device_count_ == 0) throw FailureError(Failure::Kind::no_gpu, "the driver lists no GPU");
}

bool ColdStart::is_exclusive() const {
  return attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS &&
         attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED) != 1;
}

std::string ColdStart::pci_address() const {
  std::array<char, 32> text{};
  const CUresult result =
      DRIVER(cuDeviceGetPCIBusId).address(text.data(), static_cast<int>(text.size()) - 1, device_);
  return result == CUDA_SUCCESS ? text.data() : "";
}

int ColdStart::choose_device(const std::string& wanted) {
  const bool by_uuid = wanted.find('-') != std::string::npos;
  for (ordinal_ = 0; ordinal_ < device_count_; ++ordinal_) {
    if (!by_uuid && wanted != std::to_string(ordinal_)) continue;
    driver_->call(DRIVER(cuDeviceGet), &device_, ordinal_);
    if (!by_uuid || uuid_of(device_) == wanted) return ordinal_;
  }
  throw FailureError(
      Failure::Kind::bad_request,
      fmt::format("--device={} is not among the {} GPU(s) that CUDA sees, numbered from 0", wanted,
                  device_count_));
}

void ColdStart::create_context() {
  driver_->call(DRIVER(cuDevicePrimaryCtxRetain), &context_, device_);
  driver_->call(DRIVER(cuCtxSetCurrent), context_);
}

ColdStart::Module ColdStart::load_module(const std::string& phase, const void* image) {
  Module module;
  module.load_took = phases_.time(phase, [&] {
    module.result = DRIVER(cuModuleLoadData).address(&module.handle, image);
    if (module.result != CUDA_SUCCESS) return;
    module.result =
        DRIVER(cuModuleGetFunction).address(&module.kernel, module.handle, kernels::kModuleKernel);
  });
  return module;
}

void ColdStart::check_one_run(const Module& module) const {
  CUdeviceptr counter = 0;
  unsigned runs = 0;
  driver_->call(DRIVER(cuModuleGetGlobal), &counter, nullptr, module.handle, kernels::kModuleRuns);
  driver_->call(DRIVER(cuMemcpyDtoH), &runs, counter, sizeof runs);
  check_count("runs of the module's kernel", runs, 1);
}

void ColdStart::run_optional_phase(const std::string& phase) {
  if (phase == kRuntimePhase) start_runtime();
  if (phase == kHeartbeatPhase) beat_until_killed();
  if (phase == kLargeModulePhase) load_further_module(phase, graphbench_sass_1000);
  if (phase == kPtxModulePhase) load_further_module(phase, graphbench_ptx_100);
}

void ColdStart::beat_until_killed() {
  phases_.enter(kHeartbeatPhase);
  for (;;) {
    const Clocks begin = Clocks::now();
    // Unlike a launch, cuMemGetInfo goes through the kernel module, and so needs its locks.
    std::size_t free = 0;
    std::size_t total = 0;
    driver_->call(DRIVER(cuMemGetInfo), &free, &total);
    phases_.record(kHeartbeatPhase, Clocks::now() - begin);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

void ColdStart::load_further_module(const std::string& phase, const void* image) {
  const Module module = load_module(phase, image);
  if (module.result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
      module.result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
      module.result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND ||
      module.result == CUDA_ERROR_JIT_COMPILATION_DISABLED) {
    throw Unsupported(
        fmt::format("the module needs SASS for this GPU, or the JIT compiler of a driver with CUDA "
                    "{} (error {})",
                    cuda_version_text(CUDART_VERSION), static_cast<int>(module.result)));
  }
  driver_->check(module.result, "loading the module");
  driver_->run_kernel(module.kernel);
  check_one_run(module);
  phases_.record(phase, module.load_took);
}

std::optional<ContextSwitch> ColdStart::make_context_switch() {
  phases_.enter("SecondContext");
  try {
    return ContextSwitch(*driver_, device_,
                         compiled_from_ptx_ ? graphbench_ptx_1 : graphbench_sass_1);
  } catch (const FailureError& error) {
    const bool admits_one =
        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    if (!admits_one && !error.failure.is_lack_of_room()) throw;
    // If only the module found no room, the second context is still current, so the first is
    // restored.
    driver_->call(DRIVER(cuCtxSetCurrent), context_);
    no_second_context_ = error.what();
    return std::nullopt;
  }
}

// Returns nothing if the driver refuses the attribute, as it does one that is newer than itself.
std::optional<int> ColdStart::attribute(CUdevice_attribute which) const {
  int value = 0;
  const CUresult result = DRIVER(cuDeviceGetAttribute).address(&value, which, device_);
  return result == CUDA_SUCCESS ? std::optional(value) : std::nullopt;
}

std::string ColdStart::compute_capability() const {
  const std::optional<int> major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const std::optional<int> minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return major && minor ? fmt::format("{}.{}", *major, *minor) : kUnknownFact;
}

void ColdStart::start_runtime() {
  phases_.time_and_record(kRuntimePhase, [&] {
    check(cudaSetDevice(ordinal_), "cudaSetDevice");
    check(cudaFree(nullptr), "cudaFree");
  });
}

std::optional<std::string> ColdStart::uuid_of(CUdevice device) const {
  CUuuid uuid{};
  // Under MIG, only the second version names the instance; CUDA 12 headers do not default to it.
  const auto get_uuid = driver_->get<CUresult(CUuuid*, CUdevice)>("cuDeviceGetUuid_v2");
  if (get_uuid.address(&uuid, device) != CUDA_SUCCESS) return std::nullopt;
  return gpu_uuid_text(uuid.bytes);
}

protocol::Facts ColdStart::facts() const {
  int driver_version = 0;
  driver_->call(DRIVER(cuDriverGetVersion), &driver_version);
  protocol::Facts all{{
      {kComputeCapabilityKey, compute_capability()},
      {kGpuCountKey, std::to_string(device_count_)},
      {kMpsKey, kUnknownFact},
      {kDriverLibraryKey, driver_->path()},
      {kDriverVersionKey, cuda_version_text(driver_version)},
      {kRuntimeVersionKey, cuda_version_text(CUDART_VERSION)},
      {kKernelCodeKey, compiled_from_ptx_ ? kPtxCode : kSassCode},
  }};
  if (const std::optional<int> mps = attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED))
    all.facts[kMpsKey] = *mps != 0 ? "enabled" : "disabled";
  if (!no_second_context_.empty()) all.facts[kNoSecondContextKey] = no_second_context_;

  // These identify the GPU. A value that cannot be read is left out, so that two unknown GPUs do
  // not seem to be the same.
  std::array<char, 256> text{};
  const int size = static_cast<int>(text.size()) - 1;
  if (DRIVER(cuDeviceGetName).address(text.data(), size, device_) == CUDA_SUCCESS)
    all.facts[kGpuNameKey] = text.data();
  if (const std::string address = pci_address(); !address.empty())
    all.facts[kGpuAddressKey] = address;
  if (const std::optional<std::string> uuid = uuid_of(device_)) all.facts[kGpuUuidKey] = *uuid;
  return all;
}

}  // namespace graphbench::worker
