#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace graphbench::test {

/// A temporary folder.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name = "") const { return root_ / name; }
  /// Returns the file's path. Makes the folders on the way.
  std::string write(const std::string& name, const std::string& content) const;
  /// Empty if there is no such file.
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::filesystem::path root_;
};

}  // namespace graphbench::test
