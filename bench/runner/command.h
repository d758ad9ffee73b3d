#pragma once

#include <map>
#include <string>
#include <vector>

namespace graphbench::runner {

using Environment = std::map<std::string, std::string>;

/// A program to start. No shell sees it.
struct Command {
  /// The first is the program's path.
  std::vector<std::string> arguments;
  /// The whole environment.
  Environment environment;
};

}  // namespace graphbench::runner
