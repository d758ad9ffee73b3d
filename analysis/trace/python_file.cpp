#include "analysis/trace/python_file.h"

#include <filesystem>

#include "support/pattern.h"

namespace graphbench::trace {

PythonFile::PythonFile(const std::string& path) {
  static const Pattern installed(R"(^.*/((site|dist)-packages|lib(64)?/python3[.0-9]*)/(.*)$)");
  // Inductor names its files by their hashes, in whatever folder is its cache.
  static const Pattern generated(
      R"(^<(frozen|eval_with_key|shim)|/torchinductor|/c[a-z2-7]{51}\.py$|^__init__$)");
  const Pattern::Match match = installed.find(path);
  name = match.empty() ? std::filesystem::path(path).filename().string() : std::string(match[4]);
  if (!match.empty() && match[1].ends_with("-packages"))
    package = name.substr(0, name.find_first_of("/."));
  is_generated = generated.is_in(path);
  is_users = match.empty() && !is_generated;
}

}  // namespace graphbench::trace
