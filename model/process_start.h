#pragma once

#include <optional>
#include <string>

#include "support/clock.h"

namespace graphbench {

/// How one process of a user's program started.
struct ProcessStart {
  int rank = 0;
  /// Whether a launcher assigned the rank. If so, the other ranks probably wait for this process.
  bool is_launched_rank = false;
  int pid = 0;
  /// The times from the start of the whole command until this process called cuInit, and until it
  /// had a context.
  Nanoseconds before_driver = 0;
  std::optional<Nanoseconds> ready;
  // The time spent in each kind of driver call.
  Nanoseconds init = 0;
  Nanoseconds context = 0;
  Nanoseconds module_load = 0;
  Nanoseconds capture = 0;
  Nanoseconds instantiate = 0;
  std::uint64_t captures = 0;
  std::uint64_t instantiations = 0;
  std::uint64_t modules = 0;
  std::uint64_t module_bytes = 0;
  /// The shared libraries that it had loaded when it called cuInit.
  std::uint64_t libraries = 0;
  std::uint64_t library_bytes = 0;
  /// "PyTorch", "JAX", "TensorFlow", "CuPy", or empty.
  std::string framework;
};

}  // namespace graphbench
