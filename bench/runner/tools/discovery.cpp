#include "bench/runner/tools/discovery.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <regex>
#include <set>

#include "analysis/result.h"
#include "analysis/text.h"
#include "bench/runner/tools/traced_run.h"
#include "support/errors.h"
#include "support/profiler_states.h"
#include "support/temporary_folder.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

void append(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

/// The latest version first.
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

/// Nothing if the program does not run. A toolkit may hold a script for a tool that it lacks.
std::optional<std::string> ask_version(const fs::path& program, const Setup& setup,
                                       const Executor& execute) {
  const TemporaryFolder home("graphbench");
  Command command{{program, "--version"}, worker_environment(setup), {home.path()}};
  for (const char* variable : {"HOME", "TMPDIR"}) command.environment[variable] = home.path();
  const Transcript answer = execute(command, {30 * kSecond}).front();
  if (answer.ending.kind == Ending::Kind::interrupted) return "";
  if (answer.ending.kind != Ending::Kind::exited || answer.ending.code != 0) return std::nullopt;
  std::smatch version;
  return std::regex_search(answer.output_tail, version, std::regex("[Vv]ersion ([0-9][.0-9]*)"))
             ? version.str(1)
             : "unknown";
}

ToolChoice choose(const Tool& tool, const Setup& setup, const Executor& execute) {
  if (const auto given = setup.tools.find(std::string(tool.name)); given != setup.tools.end()) {
    const std::string& program = given->second.program;
    if (const auto version = ask_version(program, setup, execute)) return {program, *version};
    throw UsageError(fmt::format("--{}: {} --version fails", tool.name, program));
  }
  for (const fs::path& program : tool_candidates(tool, worker_environment(setup))) {
    if (const auto version = ask_version(program, setup, execute)) return {program, *version};
  }
  return {.absence = fmt::format("no working {} is on the PATH, in a toolkit or in Nsight's "
                                 "folders; name one with --{}=FILE",
                                 tool.program, tool.name)};
}

}  // namespace

bool is_program(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && access(path.c_str(), X_OK) == 0;
}

Paths search_path(const Environment& environment) {
  Paths folders;
  for (const std::string& folder : split(value_in(environment, "PATH"), ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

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

Setup with_profilers(Setup setup, const std::vector<protocol::Row>& rows,
                     const std::vector<std::string>& named, const Executor& execute) {
  std::set<std::string> states;
  for (const protocol::Row& row : rows) states.insert(row.state);
  std::map<std::string, ToolChoice> chosen;
  for (const std::string& state : states) {
    const bool is_named = std::ranges::count(named, state) > 0;
    const auto require = [&](const std::string& absence) {
      if (is_named && !absence.empty())
        throw UsageError(fmt::format("--profilers={}: {}", state, absence));
    };
    if (is_named && is_cupti_state(state)) require(find_cupti(setup, state, execute).absence);
    const Tool* tool = tool_for_state(state);
    if (tool == nullptr) continue;
    const auto [entry, is_new] = chosen.try_emplace(std::string(tool->name));
    if (is_new) entry->second = choose(*tool, setup, execute);
    require(entry->second.absence);
  }
  if (!setup.kept_traces.empty()) {
    if (chosen.empty()) {
      throw UsageError(
          "--keep-traces: only nsys, ncu and the sanitizer write traces, and --profilers has none "
          "of them");
    }
    prepare_trace_folder(setup.kept_traces);
  }
  setup.tools = std::move(chosen);
  return setup;
}

}  // namespace graphbench::runner
