#pragma once

#include <cuda.h>

#include "bench/protocol/tap.h"
#include "model/failure.h"
#include "support/shared_library.h"

namespace graphbench::tap {

/// Never destroyed, because the program may call the driver until the process ends.
inline const SharedLibrary& real_driver() {
  static const SharedLibrary& library = *new SharedLibrary(protocol::kRealDriverName);
  return library;
}

/// Calls the driver's function of this symbol, which has the type that cuda.h gives `name`. A
/// driver that lacks it gives CUDA_ERROR_NOT_FOUND.
#define GRAPHBENCH_REAL_AS(symbol, name, ...)                                  \
  [&] {                                                                        \
    static auto* const function = real_driver().find<decltype(name)>(symbol);  \
    return function != nullptr ? function(__VA_ARGS__) : CUDA_ERROR_NOT_FOUND; \
  }()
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
