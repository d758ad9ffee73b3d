#pragma once

#include "bench/process/interrupts.h"
#include "bench/targets/setup.h"

/// `doctor --quick`: one start, within a limit, for a monitor to run every few minutes.
namespace graphbench::doctor {

/// A monitor allows a check 5 s, and ending the worker takes part of the last second.
inline constexpr Nanoseconds kQuickBudget = 4 * kSecond;

struct QuickCheck {
  enum class Status { healthy, slow, failed, unknown };
  enum class GpuState { healthy, busy, failed, left_out };
  struct Gpu {
    GpuState state = GpuState::left_out;
    /// Why it is busy.
    std::string reason;
  };

  Status status = Status::healthy;
  /// There is no driver library, or it finds no GPU.
  bool has_no_gpu = false;
  /// The phase that was slow or failed, if any.
  std::string phase;
  /// What is wrong, with the most important words first. Empty if nothing is.
  std::string problem;
  /// The GPUs by CUDA's number. It is empty if the check never got as far as counting them.
  std::map<int, Gpu> gpus;
  /// The phases in order, each with its longest time on any GPU.
  std::vector<std::pair<std::string, Nanoseconds>> phases;
  Nanoseconds took = 0;
};

/// Starts nothing if the process of an earlier check is still stuck. Throws UsageError for a
/// --device that the driver does not have.
QuickCheck check_quickly(runner::Setup setup, Nanoseconds budget, Nanoseconds slow,
                         runner::Interrupts& interrupts);

}  // namespace graphbench::doctor
