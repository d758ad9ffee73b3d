#include "bench/targets/tap_loading.h"

#include <fmt/format.h>
#include <gnu/libc-version.h>

#include <algorithm>
#include <cstring>

#include "bench/process/activity.h"
#include "bench/protocol/tap.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRedirectorLink = "redirect.so";

void prepend(std::string& list, const std::string& entry) {
  list = entry + (list.empty() ? "" : ":") + list;
}

/// Only an executable mapping counts, because a linker also maps the driver's file.
bool is_code_of_driver(const std::string& mapping) {
  return mapping.find(" r-xp ") != std::string::npos &&
         mapping.find("/libcuda.so") != std::string::npos;
}

void link_as_driver(const fs::path& library, const fs::path& folder) {
  fs::create_directories(folder);
  for (const char* name : {protocol::kDriverName, "libcuda.so"})
    fs::create_symlink(library, folder / name);
}

}  // namespace

fs::path tap_library() {
  return beside_this_program("libgraphbench-tap.so");
}

void load_tap(Command& command, const fs::path& folder, const std::string& driver,
              bool is_under_tool) {
  if (folder.string().find_first_of(":;") != std::string::npos)
    throw UsageError("TMPDIR: the loader cannot search a folder with ':' or ';' in its path");
  link_as_driver(driver, folder);
  for (const char* subfolder : protocol::kTapSubfolders)
    link_as_driver(tap_library(), folder / subfolder);
  fs::create_symlink(driver, folder / protocol::kRealDriverName);
  fs::create_symlink(beside_this_program("libgraphbench-redirect.so"), folder / kRedirectorLink);
  prepend(command.environment["LD_LIBRARY_PATH"], folder);

  const fs::path tap = fs::path(protocol::kTapSubfolders.front()) / protocol::kDriverName;
  if (!is_under_tool) {
    command.environment[protocol::kTapFolderVariable] = folder;
    command.environment.try_emplace(kNvtxVariable, folder / tap);
    return;
  }
  // A tool's own processes call the driver too, and nsys removes NVTX's variable. So under a tool,
  // the tap is turned on by a shell that runs between the tool and the program.
  const std::string script =
      fmt::format(R"(echo $$ >"$0/{}" && export {}="$0" {}="$0/{}" && exec "$@")", kProgramPidFile,
                  protocol::kTapFolderVariable, kNvtxVariable, tap.string());
  command.arguments.insert(command.arguments.begin(), {"/bin/sh", "-c", script, folder});
}

void load_redirector(Command& command, const fs::path& folder) {
  prepend(command.environment["LD_AUDIT"], folder / kRedirectorLink);
  // Under LD_AUDIT the loader sizes static thread-local storage before it sees libraries such as
  // jemalloc, so extra room is reserved.
  prepend(command.environment["GLIBC_TUNABLES"], "glibc.rtld.optional_static_tls=8192");
}

bool was_redirected(const fs::path& folder) {
  return fs::exists(folder / protocol::kRedirectedFile);
}

bool redirector_slows_calls() {
  return strverscmp(gnu_get_libc_version(), "2.35") < 0;
}

bool was_broken_by_redirector(std::string_view output) {
  return output.find("cannot allocate memory in static TLS block") != std::string_view::npos;
}

void BypassWatch::poll(int command) {
  const std::optional<Activity> activity = read_activity(command);
  if (!found_.empty() || !activity) return;
  // The command's parent is the reaper, so its descendants include the command's orphans.
  for (const int pid : descendants_of(activity->parent)) {
    if (tapped_.contains(pid)) continue;
    const std::string maps = read_system_file(fmt::format("/proc/{}/maps", pid)).value_or("");
    if (maps.find(tap_library().filename()) != std::string::npos) {
      tapped_.insert(pid);
    } else if (std::ranges::any_of(split(maps, '\n'), is_code_of_driver)) {
      found_ = trimmed(read_system_file(fmt::format("/proc/{}/comm", pid)).value_or("a process"));
    }
  }
}

}  // namespace graphbench::runner
