// Loaded with LD_PRELOAD, it makes the driver's instantiation take SLOWDOWN_PERCENT longer. The
// CUDA runtime finds the driver's functions through dlsym and then cuGetProcAddress, so it wraps
// both.
#include <cuda.h>
#include <dlfcn.h>

#include <chrono>
#include <cstdlib>
#include <string_view>

namespace {

using Lookup = CUresult(const char*, void**, int, cuuint64_t, CUdriverProcAddressQueryResult*);

Lookup* real_lookup = nullptr;
template <typename Options>
CUresult (*real_instantiate)(CUgraphExec*, CUgraph, Options) = nullptr;

template <typename Options>
CUresult slow_instantiate(CUgraphExec* exec, CUgraph graph, Options options) {
  using Clock = std::chrono::steady_clock;
  static const char* const percent = std::getenv("SLOWDOWN_PERCENT");
  static const double factor = 1 + (percent != nullptr ? std::atof(percent) / 100 : 0);
  const Clock::time_point began = Clock::now();
  const CUresult result = real_instantiate<Options>(exec, graph, options);
  const auto end = began + (Clock::now() - began) * factor;
  while (Clock::now() < end) {
  }
  return result;
}

template <typename Options>
void wrap(void** function) {
  real_instantiate<Options> = reinterpret_cast<decltype(real_instantiate<Options>)>(*function);
  *function = reinterpret_cast<void*>(slow_instantiate<Options>);
}

CUresult lookup(const char* name, void** function, int version, cuuint64_t flags,
                CUdriverProcAddressQueryResult* status) {
  const CUresult result = real_lookup(name, function, version, flags, status);
  if (result != CUDA_SUCCESS || *function == nullptr) return result;
  if (std::string_view(name) == "cuGetProcAddress" && version >= 12000) {
    real_lookup = reinterpret_cast<Lookup*>(*function);
    *function = reinterpret_cast<void*>(lookup);
  } else if (std::string_view(name) == "cuGraphInstantiateWithFlags") {
    wrap<unsigned long long>(function);
  } else if (std::string_view(name) == "cuGraphInstantiateWithParams" &&
             flags != CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) {
    wrap<CUDA_GRAPH_INSTANTIATE_PARAMS*>(function);
  }
  return result;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" void* dlsym(void* library, const char* name) noexcept {
  using Dlsym = void*(void*, const char*);
  static auto* const real_dlsym =
      reinterpret_cast<Dlsym*>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  void* found = real_dlsym(library, name);
  if (found == nullptr || std::string_view(name) != "cuGetProcAddress_v2") return found;
  real_lookup = reinterpret_cast<Lookup*>(found);
  return reinterpret_cast<void*>(lookup);
}
