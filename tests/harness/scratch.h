#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/temporary_folder.h"

namespace graphbench::test {

/// A temporary folder.
class Scratch {
 public:
  [[nodiscard]] std::string path(const std::string& name = "") const { return root_.path() / name; }
  /// Returns the file's path. Makes the folders on the way.
  std::string write(const std::string& name, const std::string& content) const;
  /// Empty if there is no such file.
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  // The space and the quote show up any path that reaches a shell.
  TemporaryFolder root_{"graphbench's test"};
};

}  // namespace graphbench::test
