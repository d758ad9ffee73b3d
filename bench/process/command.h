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
  /// A user's program gets no event descriptor, since it may have its own use for that number.
  bool sends_events = true;
  /// Where it starts. Empty for the runner's own folder.
  std::filesystem::path folder;
  /// Whether its output goes to a terminal, so that it writes each line at once.
  bool has_terminal = false;
  /// If this is not empty, its stdout goes to a new file there.
  std::filesystem::path output_file;
};

std::filesystem::path beside_this_program(const char* name);

bool is_program(const std::filesystem::path& path);

/// The folders of PATH.
std::vector<std::filesystem::path> search_path(const Environment& environment);

/// Returns the first program of that name on the PATH, without resolving links.
std::optional<std::filesystem::path> find_on_path(const std::string& name,
                                                  const Environment& environment);

/// Returns the absolute path of what a shell would run for that name, or throws UsageError. Links
/// are not resolved, because a virtual environment's python finds its packages by its own path.
std::string find_program(const std::string& name, const Environment& environment);

}  // namespace graphbench::runner
