#pragma once

#include <stdexcept>
#include <string>

#include "bench/protocol/events.h"

namespace graphbench::worker {

using protocol::Cause;

/// Fails the row in progress, and ends the worker: CUDA errors may have damaged its context.
class Failure : public std::runtime_error {
 public:
  Failure(Cause cause, const std::string& message, int cuda_error = 0)
      : std::runtime_error(message), cause_(cause), cuda_error_(cuda_error) {}
  [[nodiscard]] Cause cause() const { return cause_; }

  [[nodiscard]] int cuda_error() const { return cuda_error_; }

 private:
  Cause cause_;
  int cuda_error_;
};

/// Skips the row in progress. The message says what it needs.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace graphbench::worker
