#pragma once

#include "bench/runner/doctor/examination.h"
#include "bench/runner/doctor/witnesses.h"
#include "bench/runner/kernel_log.h"
#include "bench/runner/progress.h"
#include "support/temporary_folder.h"

namespace graphbench::doctor {

struct LabOptions {
  runner::Setup setup;
  /// The user's program and its arguments, if any.
  std::vector<std::string> command;
  Nanoseconds budget = 600 * kSecond;
  Nanoseconds phase_timeout = 120 * kSecond;
  Nanoseconds slow = kSecond;
};

/// Runs the starts on this machine.
class MachineLab : public Lab {
 public:
  /// Touches no GPU. Throws UsageError if the command cannot be run or watched.
  MachineLab(LabOptions options, runner::Interrupts& interrupts, runner::Progress& progress);

  /// Throws UsageError for a --device that the driver does not have.
  Start start(Experiment experiment, const std::vector<int>& gpus) override;
  Machine survey() override;
  Nanoseconds time_left() override;

  /// Ends the last helper, and adds what only the starts could tell.
  void finish(Evidence& evidence);

 private:
  runner::Command command_for(Experiment experiment, const std::vector<int>& gpus);
  void vary(Experiment experiment, runner::Command& command);
  Start observe(Experiment experiment, runner::Command command);
  std::optional<Nanoseconds> finish_query(runner::Background& query);
  void release_holder();
  void check_death(const runner::Transcript& transcript);

  LabOptions options_;
  runner::Interrupts& interrupts_;
  runner::Progress& progress_;
  Nanoseconds deadline_;
  runner::KernelLog kernel_log_{runner::KernelLog::From::boot};
  /// What is known before the first start, and what could not be read since.
  Machine machine_;
  std::string program_;
  std::string cupti_;
  std::optional<Holder> holder_;
  std::optional<TemporaryFolder> private_cache_;
  std::string cut_short_;
};

}  // namespace graphbench::doctor
