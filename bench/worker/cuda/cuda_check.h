#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace graphbench::worker {

[[noreturn]] void throw_cuda_error(cudaError_t error, const char* call);

inline void check(cudaError_t error, const char* call) {
  if (error != cudaSuccess) throw_cuda_error(error, call);
}

/// For destructors, which cannot throw: keeps the first error for throw_deferred_error().
void defer_check(cudaError_t error, const char* call) noexcept;
void throw_deferred_error();

/// Throws FailureError unless the device counted what the host asked for.
void check_count(std::string_view what, std::uint64_t counted, std::uint64_t expected);

/// Whether toolkit and driver both have this CUDA version, written as 12040 for 12.4.
bool has_cuda(int version);
/// Throws Unsupported unless has_cuda(version).
void require_cuda(int version, std::string_view feature);

/// "call returned NAME (code)", with the meaning of the errors that stop CUDA from starting.
std::string describe_cuda_error(std::string_view call, std::string_view name, int code);

}  // namespace graphbench::worker
