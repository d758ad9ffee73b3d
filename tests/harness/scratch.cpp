#include "tests/harness/scratch.h"

#include <algorithm>
#include <fstream>

#include "support/posix.h"

namespace graphbench::test {

namespace fs = std::filesystem;

std::string Scratch::write(const std::string& name, const std::string& content) const {
  fs::create_directories((root_.path() / name).parent_path());
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string Scratch::read(const std::string& name) const {
  return read_system_file(path(name)).value_or("");
}

std::vector<std::string> Scratch::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(root_.path()))
    found.push_back(entry.path().filename());
  std::ranges::sort(found);
  return found;
}

}  // namespace graphbench::test
