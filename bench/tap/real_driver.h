#pragma once

#include <cuda.h>

#include <array>

#include "bench/protocol/tap.h"
#include "model/failure.h"
#include "support/shared_library.h"

namespace graphbench::tap {

/// Never destroyed, because the program may call the driver until the process ends.
inline const SharedLibrary& real_driver() {
  static const SharedLibrary& library = *new SharedLibrary(protocol::kRealDriverName);
  return library;
}

template <std::size_t Size>
struct Symbol {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the type of a literal
  constexpr explicit Symbol(const char (&literal)[Size]) : text(std::to_array(literal)) {}
  std::array<char, Size> text;
};

/// The address of a driver function, or null if the driver lacks it. All are looked up as the tap
/// loads, so that no call has to wait for that.
template <Symbol Name>
inline void* const real_address = real_driver().find<void>(Name.text.data());

template <typename Function, typename... Arguments>
CUresult call_real(void* address, Arguments... arguments) {
  return address != nullptr ? reinterpret_cast<Function*>(address)(arguments...)
                            : CUDA_ERROR_NOT_FOUND;
}

/// Calls the driver's function of this symbol, which has the type that cuda.h gives `name`.
#define GRAPHBENCH_REAL_AS(symbol, name, ...) \
  call_real<decltype(name)>(real_address<Symbol(symbol)>, __VA_ARGS__)
#define GRAPHBENCH_REAL(name, ...) GRAPHBENCH_REAL_AS(#name, name, __VA_ARGS__)

/// While it lives, this thread's calls cannot invalidate a capture that is open elsewhere.
class RelaxedCaptureMode {
 public:
  RelaxedCaptureMode() : is_set_(exchange()) {}
  RelaxedCaptureMode(const RelaxedCaptureMode&) = delete;
  RelaxedCaptureMode& operator=(const RelaxedCaptureMode&) = delete;
  ~RelaxedCaptureMode() {
    if (is_set_) exchange();
  }

  [[nodiscard]] bool is_set() const { return is_set_; }

 private:
  bool exchange() {
    return GRAPHBENCH_REAL(cuThreadExchangeStreamCaptureMode, &mode_) == CUDA_SUCCESS;
  }

  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool is_set_;
};

}  // namespace graphbench::tap
