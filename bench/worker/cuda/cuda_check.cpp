#include "bench/worker/cuda/cuda_check.h"

#include <fmt/format.h>

#include <utility>

#include "model/fact_text.h"
#include "model/failure.h"

namespace graphbench::worker {
namespace {

struct DeferredError {
  cudaError_t error = cudaSuccess;
  const char* call = "";
};

DeferredError& deferred_error() {
  thread_local DeferredError deferred;
  return deferred;
}

int driver_cuda_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
  return version;
}

/// The driver API and the runtime share these codes.
std::string_view meaning_of(int code) {
  switch (code) {
    case cudaErrorStubLibrary:
      return "this libcuda is the toolkit's stub, not a driver";
    case cudaErrorInsufficientDriver:
      return "the driver is older than this build's toolkit; the portable preset runs on drivers "
             "from 525";
    case cudaErrorSystemNotReady:
      return "a system service is not ready, usually nvidia-fabricmanager";
    case cudaErrorSystemDriverMismatch:
      return "this libcuda does not match the kernel module; it may not be older than the module";
    case cudaErrorCompatNotSupportedOnDevice:
      return "a libcuda newer than the kernel module needs a data-centre GPU";
    case cudaErrorDevicesUnavailable:
      return "the GPU is busy: its compute mode is exclusive or prohibited";
    case cudaErrorMpsConnectionFailed:
    case cudaErrorMpsRpcFailure:
    case cudaErrorMpsServerNotReady:
    case cudaErrorMpsClientTerminated:
      return "the MPS server does not serve this process; see its logs";
    case cudaErrorMpsMaxClientsReached:
    case cudaErrorMpsMaxConnectionsReached:
      return "the MPS server has no room for another client";
    default:
      return "";
  }
}

}  // namespace

std::string describe_cuda_error(std::string_view call, std::string_view name, int code) {
  const std::string_view meaning = meaning_of(code);
  return fmt::format("{} returned {} ({}){}{}", call, name, code, meaning.empty() ? "" : ": ",
                     meaning);
}

void throw_cuda_error(cudaError_t error, const char* call) {
  const bool is_unsupported = error == cudaErrorNotSupported || error == cudaErrorCdpNotSupported ||
                              error == cudaErrorCallRequiresNewerDriver;
  throw FailureError(is_unsupported ? Failure::Kind::unsupported : Failure::Kind::error,
                     describe_cuda_error(call, cudaGetErrorName(error), error), error);
}

void defer_check(cudaError_t error, const char* call) noexcept {
  if (deferred_error().error == cudaSuccess) deferred_error() = {error, call};
}

void throw_deferred_error() {
  const DeferredError deferred = std::exchange(deferred_error(), {});
  check(deferred.error, deferred.call);
}

void check_count(std::string_view what, std::uint64_t counted, std::uint64_t expected) {
  if (counted == expected) return;
  throw FailureError(Failure::Kind::wrong_result,
                     fmt::format("the device counted {} {}, not {}", counted, what, expected));
}

bool has_cuda(int version) {
  return CUDART_VERSION >= version && driver_cuda_version() >= version;
}

void require_cuda(int version, std::string_view feature) {
  if (has_cuda(version)) return;
  throw Unsupported(fmt::format("CUDA {} is needed for {}; the toolkit is {} and the driver has {}",
                                cuda_version_text(version), feature,
                                cuda_version_text(CUDART_VERSION),
                                cuda_version_text(driver_cuda_version())));
}

}  // namespace graphbench::worker
