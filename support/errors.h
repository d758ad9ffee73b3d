#pragma once

#include <stdexcept>

namespace graphbench {

/// A flag, input or output that the user has to correct. The message names the cause.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A signal came before anything was measured.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(int number) : std::runtime_error("interrupted"), signal(number) {}

  int signal;
};

}  // namespace graphbench
