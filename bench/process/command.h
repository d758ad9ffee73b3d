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
};

std::filesystem::path beside_this_program(const char* name);

bool is_program(const std::filesystem::path& path);

/// The folders of PATH.
std::vector<std::filesystem::path> search_path(const Environment& environment);

/// The first program of that name in them. Links stay as they are.
std::optional<std::filesystem::path> find_on_path(const std::string& name,
                                                  const Environment& environment);

}  // namespace graphbench::runner
