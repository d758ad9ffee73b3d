#pragma once

#include <functional>

#include "bench/process/command.h"
#include "tests/harness/scratch.h"

namespace graphbench::test {

using Arguments = std::vector<std::string>;

inline constexpr const char* kGraphbench = GRAPHBENCH_BIN "/graphbench";
inline constexpr const char* kWorker = GRAPHBENCH_BIN "/graphbench-worker";
inline constexpr const char* kUseScriptedWorker = "--worker=" GRAPHBENCH_FAKES "/scripted_worker";
inline constexpr const char* kFakeProgram = GRAPHBENCH_FAKES "/fake_program";
inline constexpr const char* kUseFakeDriver = "--driver=" GRAPHBENCH_FAKES "/driver";
inline constexpr const char* kUseFakeCupti = "--cupti=" GRAPHBENCH_FAKES "/driver/libcupti.so.1";

inline constexpr const char* kStandardRun =
    GRAPHBENCH_SOURCE "/results/h200/580.178.04/standard.json";

struct Finished {
  /// The exit status, or minus the signal.
  int status = 0;
  std::string out;
  std::string err;
};

/// A running program. It shares no code with the runner, which would clean up after it and so hide
/// a process left behind.
class Program {
 public:
  /// `variables` come on top of the test's own environment.
  explicit Program(Arguments arguments, const Environment& variables = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] int pid() const { return pid_; }
  Finished wait();

 private:
  Scratch output_;
  int pid_ = 0;
};

Finished run_program(const Arguments& arguments, const Environment& variables = {});

/// Throws if tar fails.
void unpack(const std::string& archive, const Scratch& into);

/// Polls for up to 30 s. Returns whether the condition came true.
bool eventually(const std::function<bool()>& condition);

/// A zombie does not count.
bool is_alive(int pid);

Arguments operator+(Arguments first, const Arguments& second);

}  // namespace graphbench::test
