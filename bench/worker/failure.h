#pragma once

#include <stdexcept>
#include <string>

#include "bench/protocol/events.h"

namespace graphbench::worker {

using protocol::Cause;

/// Fails the row in progress, and ends the worker: CUDA errors may have damaged its context.
class Failure : public std::runtime_error {
 public:
  Failure(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// Skips the row in progress. The message says what it needs.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace graphbench::worker
