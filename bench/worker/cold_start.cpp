#include "bench/worker/cold_start.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <span>

#include "bench/worker/cuda_check.h"
#include "bench/worker/failure.h"
#include "kernels/modules.h"

#define DRIVER(name) GRAPHBENCH_DRIVER_FUNCTION(*driver_, name)

namespace graphbench::worker {

ColdStart::ColdStart(Phases& phases, const std::string& driver_folder) : phases_(phases) {
  phases_.time_and_record("LoadDriver", [&] { driver_.emplace(driver_folder); });
}

void ColdStart::reach_first_kernel(const std::string& device) {
  phases_.time_and_record("cuInit", [&] { driver_->call(DRIVER(cuInit), 0U); });
  phases_.enter("ChooseDevice");
  choose_device(device);
  phases_.time_and_record("Context", [&] { create_context(); });
  load_module();
  run_first_kernel();
}

void ColdStart::choose_device(const std::string& wanted) {
  driver_->call(DRIVER(cuDeviceGetCount), &device_count_);
  if (device_count_ == 0) throw Failure(Cause::no_gpu, "the driver lists no GPU");
  const bool by_uuid = wanted.find('-') != std::string::npos;
  for (ordinal_ = 0; ordinal_ < device_count_; ++ordinal_) {
    if (!by_uuid && wanted != std::to_string(ordinal_)) continue;
    driver_->call(DRIVER(cuDeviceGet), &device_, ordinal_);
    if (!by_uuid || uuid_of(device_) == wanted) return;
  }
  throw Failure(
      Cause::bad_request,
      fmt::format("--device={} is not among the {} GPU(s) that CUDA sees, numbered from 0", wanted,
                  device_count_));
}

void ColdStart::create_context() {
  CUcontext context = nullptr;
  driver_->call(DRIVER(cuDevicePrimaryCtxRetain), &context, device_);
  driver_->call(DRIVER(cuCtxSetCurrent), context);
}

void ColdStart::load_module() {
  CUresult result = CUDA_SUCCESS;
  const auto load = [&](const void* image) {
    return phases_.time("ModuleLoad", [&] {
      result = DRIVER(cuModuleLoadData).address(&module_, image);
      if (result != CUDA_SUCCESS) return;
      result = DRIVER(cuModuleGetFunction).address(&kernel_, module_, kernels::kFirstKernelName);
    });
  };
  Clocks took = load(graphbench_first_kernel_sass);
  if (result == CUDA_ERROR_NO_BINARY_FOR_GPU) {
    compiled_from_ptx_ = true;
    took = load(graphbench_first_kernel_ptx);
  }
  driver_->check(result, "loading the module");
  phases_.record("ModuleLoad", took);
}

void ColdStart::run_first_kernel() {
  const Clocks took = phases_.time("FirstKernel", [&] {
    driver_->call(DRIVER(cuLaunchKernel), kernel_, 1U, 1U, 1U, 1U, 1U, 1U, 0U, nullptr, nullptr,
                  nullptr);
    driver_->call(DRIVER(cuCtxSynchronize));
  });
  const Clocks end = Clocks::now();

  CUdeviceptr counter = 0;
  unsigned runs = 0;
  driver_->call(DRIVER(cuModuleGetGlobal), &counter, nullptr, module_,
                kernels::kFirstKernelRunsName);
  driver_->call(DRIVER(cuMemcpyDtoH), &runs, counter, sizeof runs);
  check_count("runs of the first kernel", runs, 1);

  phases_.record("FirstKernel", took);
  phases_.record_milestone(protocol::kTotalPhase, end);
}

void ColdStart::start_runtime() {
  phases_.time_and_record(kRuntimePhase, [&] {
    check(cudaSetDevice(ordinal_), "cudaSetDevice");
    check(cudaFree(nullptr), "cudaFree");
  });
}

std::string ColdStart::uuid_of(CUdevice device) const {
  CUuuid uuid{};
  // Under MIG, only the second version names the instance; CUDA 12 headers do not default to it.
  driver_->call(driver_->get<CUresult(CUuuid*, CUdevice)>("cuDeviceGetUuid_v2"), &uuid, device);
  const std::span bytes(reinterpret_cast<const unsigned char*>(uuid.bytes), sizeof uuid.bytes);
  const auto hex = [&](std::size_t first, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(bytes.subspan(first, count), ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2), hex(10, 6));
}

protocol::Facts ColdStart::facts() const {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver_->call(DRIVER(cuDeviceGetAttribute), &value, which, device_);
    return value;
  };
  const auto text = [&](auto function) {
    std::array<char, 256> buffer{};
    driver_->call(function, buffer.data(), static_cast<int>(buffer.size()) - 1, device_);
    return std::string(buffer.data());
  };
  int driver_version = 0;
  driver_->call(DRIVER(cuDriverGetVersion), &driver_version);
  return {{
      {"gpu_name", text(DRIVER(cuDeviceGetName))},
      {"gpu_uuid", uuid_of(device_)},
      {"gpu_pci_address", text(DRIVER(cuDeviceGetPCIBusId))},
      {"gpu_compute_capability",
       fmt::format("{}.{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                   attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))},
      {"gpu_visible_count", std::to_string(device_count_)},
      {"gpu_mps", attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED) != 0 ? "enabled" : "disabled"},
      {"driver_library", driver_->path()},
      {"driver_cuda_version", cuda_version_text(driver_version)},
      {"runtime_version", cuda_version_text(CUDART_VERSION)},
      {"kernel_code", compiled_from_ptx_ ? "ptx-jit" : "sass"},
  }};
}

}  // namespace graphbench::worker
