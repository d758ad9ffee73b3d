#include "support/temporary_folder.h"

#include <cstdio>
#include <cstdlib>

#include "support/posix.h"

namespace graphbench {

TemporaryFolder::TemporaryFolder(const std::string& prefix) {
  std::string pattern = std::filesystem::temp_directory_path() / (prefix + "-XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr) check_system(-1, "making a temporary folder");
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  std::filesystem::remove_all(path_, error);
  if (error) std::fprintf(stderr, "cannot remove %s\n", path_.c_str());
}

}  // namespace graphbench
