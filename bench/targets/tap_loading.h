#pragma once

#include <set>

#include "bench/process/command.h"

/// Gets the tap into a program's processes, and notices those that it misses.
namespace graphbench::runner {

/// Under a tool, the file in the tap's folder to which the program's pid is written.
inline constexpr const char* kProgramPidFile = "pid";
inline constexpr const char* kNvtxVariable = "NVTX_INJECTION64_PATH";

std::filesystem::path tap_library();

/// Fills `folder` with links to the tap and the driver, and puts it first on the command's
/// LD_LIBRARY_PATH. `driver` is the path of the real driver.
void load_tap(Command& command, const std::filesystem::path& folder, const std::string& driver,
              bool is_under_tool);

/// Has the loader give the tap even to a process that chooses a driver by itself. That slows the
/// start of each process, and before glibc 2.35 its calls into libraries too.
void load_redirector(Command& command, const std::filesystem::path& folder);
/// Whether any process needed the redirector in the run that used this folder.
bool was_redirected(const std::filesystem::path& folder);
bool redirector_slows_calls();
/// Whether a program's output says that the redirector kept it from starting.
bool was_broken_by_redirector(std::string_view output);

/// Looks for processes that have the driver without the tap, as after clearing their environment.
class BypassWatch {
 public:
  /// Called now and then, while the command with this pid runs.
  void poll(int command);
  /// The name of such a process. Empty if none was seen.
  [[nodiscard]] const std::string& found() const { return found_; }

 private:
  std::set<int> tapped_;
  std::string found_;
};

}  // namespace graphbench::runner
