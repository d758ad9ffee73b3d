#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>

#include "bench/protocol/tap.h"

namespace graphbench::tap {

using protocol::Call;

/// An argument. Every function that is watched takes only integers and pointers, and each of
/// those fills one register or one slot of the stack.
using Word = std::uintptr_t;

/// So many arguments are in registers on every platform, and can be passed on even if the function
/// takes fewer. One wrapper therefore serves all versions of most functions.
inline constexpr std::size_t kRegisterWords = 6;

/// A function of the driver that the tap watches.
struct Watched {
  /// As cuGetProcAddress knows it.
  const char* name = nullptr;
  Call call = Call::none;
  /// The argument that is the kernel or the module, if only its first use belongs to the start.
  int subject = -1;
  /// An argument that is a name within that module.
  int subject_name = -1;
  std::size_t words = kRegisterWords;
};

/// One version of such a function.
struct DriverFunction {
  const Watched* watched = nullptr;
  void* address = nullptr;
  /// Whether it takes the null stream to be the calling thread's own.
  bool has_per_thread_stream = false;
  /// Whether it is of CUDA 12.3 or later, which gave some functions an argument for edge data.
  bool takes_edge_data = false;
  /// A copy, which spares each call a read from another page.
  Call call = watched != nullptr ? watched->call : Call::none;
};

/// A call that the program has made, and that has yet to reach the driver.
struct DriverCall {
  const DriverFunction& function;
  std::span<const Word> words;
  CUresult (*invoke)(const DriverCall&);

  [[nodiscard]] Call kind() const { return function.call; }
  [[nodiscard]] CUresult pass_on() const { return invoke(*this); }

  template <typename Pointer>
  [[nodiscard]] Pointer pointer(std::size_t index) const {
    return reinterpret_cast<Pointer>(words[index]);  // NOLINT(performance-no-int-to-ptr)
  }

  /// As the functions that have no per-thread stream spell it.
  [[nodiscard]] CUstream stream(std::size_t index) const {
    auto* given = pointer<CUstream>(index);
    return given == nullptr && function.has_per_thread_stream ? CU_STREAM_PER_THREAD : given;
  }
};

}  // namespace graphbench::tap
