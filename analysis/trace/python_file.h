#pragma once

#include <string>

namespace graphbench::trace {

/// What the path of a Python file says of it.
struct PythonFile {
  explicit PythonFile(const std::string& path);

  /// From its package on, or else its last part.
  std::string name;
  /// The installed package that has it. Empty for the standard library too.
  std::string package;
  bool is_generated = false;
  bool is_users = false;
};

}  // namespace graphbench::trace
