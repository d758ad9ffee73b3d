#include "bench/process/command.h"

#include <unistd.h>

#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::runner {

namespace fs = std::filesystem;

fs::path beside_this_program(const char* name) {
  return own_executable().parent_path() / name;
}

bool is_program(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && access(path.c_str(), X_OK) == 0;
}

std::vector<fs::path> search_path(const Environment& environment) {
  std::vector<fs::path> folders;
  for (const std::string& folder : split(value_in(environment, "PATH"), ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

std::optional<fs::path> find_on_path(const std::string& name, const Environment& environment) {
  for (const fs::path& folder : search_path(environment)) {
    if (is_program(folder / name)) return fs::absolute(folder / name);
  }
  return std::nullopt;
}

std::string find_program(const std::string& name, const Environment& environment) {
  const bool is_path = name.find('/') != std::string::npos;
  if (is_path && is_program(name)) return fs::absolute(name);
  if (const auto found = find_on_path(name, environment); found && !is_path) return *found;
  throw UsageError(fmt::format("cannot run '{}': {}", name,
                               is_path ? "it is not an executable file" : "it is not on the PATH"));
}

}  // namespace graphbench::runner
