#pragma once

#include <string>
#include <vector>

#include "support/posix.h"

namespace graphbench::runner {

/// A program to start. No shell sees it.
struct Command {
  /// The first is the program's path.
  std::vector<std::string> arguments;
  /// The whole environment.
  Environment environment;
  /// Temporary folders that must go even if the runner is killed.
  std::vector<std::filesystem::path> scratch;
};

}  // namespace graphbench::runner
