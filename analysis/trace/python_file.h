#pragma once

#include <string>

namespace graphbench::trace {

/// What the path of a Python file says of it.
struct PythonFile {
  explicit PythonFile(const std::string& path);

  /// The path from the package's folder on, or only the file's name if it is not installed.
  std::string name;
  /// The installed package that holds the file. It is empty for any other file, even in the
  /// standard library.
  std::string package;
  bool is_generated = false;
  bool is_users = false;
};

}  // namespace graphbench::trace
