#include "bench/tools/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/errors.h"
#include "support/pattern.h"
#include "support/temporary_folder.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

void append(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

/// Lists a folder in reverse order of names, so that the latest version comes first.
Paths entries_of(const fs::path& folder, std::string_view prefix = "") {
  std::set<fs::path> found;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().filename().string().starts_with(prefix)) found.insert(entry.path());
  }
  return {found.rbegin(), found.rend()};
}

Paths programs_in(const Paths& folders, std::string_view name) {
  Paths programs;
  for (const fs::path& folder : folders) {
    std::error_code absent;
    const fs::path program = fs::canonical(folder / name, absent);
    if (!absent && is_program(program) && std::ranges::count(programs, program) == 0) {
      programs.push_back(program);
    }
  }
  return programs;
}

Paths toolkits(const Environment& environment, const Paths& folders) {
  Paths roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (environment.contains(variable)) roots.emplace_back(environment.at(variable));
  }
  for (const fs::path& nvcc : programs_in(folders, "nvcc"))
    roots.push_back(nvcc.parent_path().parent_path());
  append(roots, {"/usr/local/cuda", "/opt/cuda"});
  return roots;
}

/// Returns nothing if the program does not run, as when a toolkit has the script for a tool but not
/// the tool itself.
std::optional<std::string> ask_version(const fs::path& program, const Environment& environment,
                                       const Executor& execute) {
  const TemporaryFolder home("graphbench");
  Command command{{program, "--version"}, environment, {home.path()}};
  for (const char* variable : {"HOME", "TMPDIR"}) command.environment[variable] = home.path();
  const Transcript answer = execute(command, {30 * kSecond}).front();
  if (answer.ended_by(Failure::Kind::interrupted)) return "";
  if (answer.ending) return std::nullopt;
  const Pattern::Match version = Pattern("[Vv]ersion ([0-9][.0-9]*)").find(answer.output_tail);
  return version.empty() ? "unknown" : std::string(version[1]);
}

}  // namespace

Paths tool_candidates(const Tool& tool, const Environment& environment) {
  Paths folders = search_path(environment);
  Paths nsight;
  for (const fs::path& toolkit : toolkits(environment, folders)) {
    append(folders, {toolkit / "bin", toolkit / "compute-sanitizer"});
    append(nsight, entries_of(toolkit, "nsight-"));
  }
  for (const fs::path& product : entries_of("/opt/nvidia", "nsight-"))
    append(nsight, entries_of(product));
  for (const fs::path& ncu : programs_in(folders, "ncu")) nsight.push_back(ncu.parent_path());

  for (const fs::path& product : nsight) append(folders, {product, product / "bin"});
  // Nsight Compute carries an nsys of its own.
  for (const fs::path& product : nsight)
    append(folders, entries_of(product / "host", "target-linux-"));
  return programs_in(folders, tool.program);
}

ToolChoice choose_tool(const Tool& tool, const std::string& given, const Environment& environment,
                       const Executor& execute) {
  for (const fs::path& program :
       given.empty() ? tool_candidates(tool, environment) : Paths{given}) {
    if (const auto version = ask_version(program, environment, execute)) return {program, *version};
  }
  if (!given.empty()) throw UsageError(fmt::format("--{}: {} --version fails", tool.name, given));
  return {.absence = fmt::format("no working {} is on the PATH, in a toolkit or in Nsight's "
                                 "folders; name one with --{}=FILE",
                                 tool.program, tool.name)};
}

}  // namespace graphbench::runner
