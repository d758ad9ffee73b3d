#include "bench/tools/traced_run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "support/credentials.h"
#include "support/errors.h"
#include "support/write_errors.h"

namespace graphbench::runner {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_keep(const fs::path& folder, const std::system_error& error) {
  throw UsageError(fmt::format("--keep-traces: cannot write to {}: {}", folder.string(),
                               error.code().message()));
}

}  // namespace

TracedRun::TracedRun(const Tool& tool, const std::string& program,
                     const std::vector<protocol::Row>& rows)
    : tool_(tool), run_{program, rows, home_.path(), home_.path() / "traces"} {
  fs::create_directory(run_.traces);
}

void TracedRun::wrap(Command& command) const {
  std::vector<std::string> before = tool_.prepare(run_);
  before.insert(before.begin(), run_.program);
  command.arguments.insert(command.arguments.begin(), before.begin(), before.end());
  command.scratch.push_back(run_.home);
  if (run_.rows.front().metric.is_of_program()) return;
  command.environment["HOME"] = run_.home;
  if (!tool_.needs_shared_tmpdir) command.environment["TMPDIR"] = run_.home;
  command.environment.erase("NSYS_TMPDIR");
}

void TracedRun::check_room(const Transcript& transcript) const {
  constexpr int kShellSignalBase = 128;
  constexpr std::uintmax_t kLeastRoom = 1 << 20;
  const std::string what = fmt::format("the trace of {}", tool_.program);
  const int signal = transcript.ended_by(Failure::Kind::crash) ? transcript.code
                                                               : transcript.code - kShellSignalBase;
  if (signal == SIGXFSZ) fail_to_write_temporary(what, EFBIG);
  if (fs::space(run_.home).available < kLeastRoom) fail_to_write_temporary(what, ENOSPC);
}

ToolResult TracedRun::review(const Transcript& transcript) const {
  // A tool that was killed while it saved a large trace has not removed these.
  if (const auto* hello = transcript.find<protocol::Hello>()) {
    std::error_code already_gone;
    for (const std::string& file : hello->profiler_files) fs::remove(file, already_gone);
  }
  if (transcript.ended_by(Failure::Kind::interrupted)) return {.is_trace_lost = true};
  ToolResult result = tool_.review(run_, transcript);
  if (result.failure || transcript.ending) check_room(transcript);
  result.log = Credentials().masked_output(result.log);
  return result;
}

std::vector<std::string> TracedRun::keep_traces(const fs::path& destination) const {
  std::string name = run_.rows.size() == 1 ? run_.rows.front().name : run_.rows.front().state;
  std::ranges::replace_if(
      name, [](char each) { return each == '/' || each == ':'; }, '_');
  try {
    fs::copy(run_.traces, new_trace_folder(destination, name), fs::copy_options::recursive);
  } catch (const std::system_error& error) {
    fail_to_keep(destination, error);
  }
  const auto is_raw = [](const fs::directory_entry& entry) {
    return entry.path().extension() == ".qdstrm";
  };
  if (std::ranges::none_of(fs::directory_iterator(run_.traces), is_raw)) return {};
  return {
      fmt::format("nsys could not turn its trace into a report, so {} has raw .qdstrm files. Its "
                  "QdstrmImporter converts them, on a machine that has libdw.so.1",
                  destination.string())};
}

fs::path new_trace_folder(const fs::path& destination, const std::string& name) {
  try {
    for (int number = 1;; ++number) {
      fs::path folder = destination / fmt::format("{}.{}", name, number);
      if (fs::create_directory(folder)) return folder;
    }
  } catch (const std::system_error& error) {
    fail_to_keep(destination, error);
  }
}

void prepare_trace_folder(const fs::path& folder) {
  try {
    fs::create_directories(folder);
    check_system(access(folder.c_str(), W_OK | X_OK), "access");
  } catch (const std::system_error& error) {
    fail_to_keep(folder, error);
  }
}

}  // namespace graphbench::runner
