#include "bench/worker/cuda/driver.h"

#include <fmt/format.h>

#include "bench/worker/cuda/cuda_check.h"
#include "model/failure.h"

namespace graphbench::worker {
namespace {

SharedLibrary open_driver(const std::string& folder) {
  try {
    return SharedLibrary(folder.empty() ? "libcuda.so.1" : folder + "/libcuda.so.1");
  } catch (const LibraryError& error) {
    throw FailureError(Failure::Kind::no_driver, error.what());
  }
}

Failure::Kind kind_of(CUresult result) {
  if (result == CUDA_ERROR_NO_DEVICE) return Failure::Kind::no_gpu;
  return result == CUDA_ERROR_STUB_LIBRARY ? Failure::Kind::no_driver : Failure::Kind::error;
}

}  // namespace

Driver::Driver(const std::string& folder) : folder_(folder), library_(open_driver(folder)) {}

void Driver::check(CUresult result, const char* call) const {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  auto* get_name = library_.find<decltype(cuGetErrorName)>("cuGetErrorName");
  if (get_name == nullptr || get_name(result, &name) != CUDA_SUCCESS || name == nullptr) {
    name = "an error";
  }
  throw FailureError(kind_of(result), describe_cuda_error(call, name, result), result);
}

void Driver::run_kernel(CUfunction kernel) const {
  call(GRAPHBENCH_DRIVER_FUNCTION(*this, cuLaunchKernel), kernel, 1U, 1U, 1U, 1U, 1U, 1U, 0U,
       nullptr, nullptr, nullptr);
  call(GRAPHBENCH_DRIVER_FUNCTION(*this, cuCtxSynchronize));
}

std::string Driver::path() const {
  const std::filesystem::path opened = library_.path();
  // On WSL the library that is opened is only a loader, which maps the driver from Windows's
  // folder.
  for (const std::string& file : mapped_files("libcuda.so.1.1")) {
    if (file != opened && file.ends_with(".so.1.1")) return file;
  }
  // ncu may answer dlopen with a library of its own, which passes the calls on.
  if (opened.filename() != "libcuda-injection.so") return opened;
  if (!folder_.empty()) return std::filesystem::weakly_canonical(folder_ + "/libcuda.so.1");
  const std::vector<std::string> mapped = mapped_files("libcuda.so");
  return mapped.empty() ? opened.string() : mapped.front();
}

void Driver::check_sole_copy() const {
  const std::string own = path();
  for (const std::string& file : mapped_files("libcuda.so")) {
    if (file != own && file != library_.path()) {
      throw FailureError(Failure::Kind::unproven, fmt::format("{} is loaded beside {}", file, own));
    }
  }
}

}  // namespace graphbench::worker
