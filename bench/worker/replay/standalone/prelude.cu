// Takes the place of the worker's error handling.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

namespace graphbench {

constexpr double kMillisecond = 1e6;
using Unsupported = std::runtime_error;

inline void check(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s returned %s (%d)\n", call, cudaGetErrorName(error), error);
  std::exit(1);
}

inline void defer_check(cudaError_t error, const char* call) {
  check(error, call);
}

inline bool has_cuda(int version) {
  int of_driver = 0;
  check(cudaDriverGetVersion(&of_driver), "cudaDriverGetVersion");
  return CUDART_VERSION >= version && of_driver >= version;
}

inline void require_cuda(int version, const std::string& feature) {
  if (!has_cuda(version)) throw Unsupported("a newer toolkit or driver is needed for " + feature);
}

}  // namespace graphbench
