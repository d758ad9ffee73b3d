#pragma once

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "support/posix.h"

namespace graphbench {

/// A new private folder, removed with all that is in it.
class TemporaryFolder {
 public:
  /// Makes the folder under TMPDIR.
  explicit TemporaryFolder(const std::string& prefix) {
    std::error_code error;
    std::string pattern = std::filesystem::temp_directory_path(error) / (prefix + "-XXXXXX");
    if (!error && mkdtemp(pattern.data()) == nullptr) error = {errno, std::generic_category()};
    if (error) {
      throw std::system_error(error, "cannot make a temporary folder in TMPDIR, " +
                                         environment_variable("TMPDIR").value_or("/tmp"));
    }
    path_ = pattern;
  }

  TemporaryFolder(const std::string& prefix, const std::filesystem::path& parent) {
    std::string pattern = parent / (prefix + "-XXXXXX");
    if (mkdtemp(pattern.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot write to " + parent.string());
    path_ = pattern;
  }

  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code error;
    std::filesystem::remove_all(path_, error);
    if (error) std::fprintf(stderr, "cannot remove %s\n", path_.c_str());
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace graphbench
