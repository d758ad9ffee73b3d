#pragma once

#include <stdexcept>

namespace graphbench {

/// A flag, input or output that the user has to correct. The message names the cause.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace graphbench
