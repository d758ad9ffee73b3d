#pragma once

#include "analysis/audit/evidence.h"
#include "bench/doctor/context_holder.h"
#include "bench/doctor/experiment_plan.h"
#include "bench/machine/kernel_log.h"
#include "bench/schedule/progress.h"
#include "bench/targets/worker_target.h"
#include "support/pattern.h"

namespace graphbench::doctor {

struct DoctorOptions {
  runner::Setup setup;
  /// The user's program and its arguments, if any.
  std::vector<std::string> command;
  /// The line of its output at which it is ready, and is stopped.
  std::optional<Pattern> ready;
  Nanoseconds budget = 600 * kSecond;
  Nanoseconds phase_timeout = 120 * kSecond;
  Nanoseconds slow = kSecond;
};

/// Runs the starts on this machine.
class LocalExperiments : public ExperimentRunner {
 public:
  /// Touches no GPU. Throws UsageError if the command cannot be run or watched.
  LocalExperiments(DoctorOptions options, runner::Interrupts& interrupts,
                   runner::Progress& progress);

  /// Throws UsageError for a --device that the driver does not have.
  Start start(Experiment experiment, const std::vector<int>& gpus) override;
  void announce_runs(int most, Nanoseconds each) override;
  Machine survey() override;
  Nanoseconds time_left() override;

  /// Ends the process that holds the GPU, and adds what only the starts could tell.
  void finish(Evidence& evidence);

 private:
  runner::Job job_for(Experiment experiment, const std::vector<int>& gpus);
  Start observe(Experiment experiment, const runner::Job& job);
  std::optional<Nanoseconds> finish_query(runner::Background& query);
  void release_holder();
  void note_survivor(int pid);

  DoctorOptions options_;
  runner::Interrupts& interrupts_;
  runner::Progress& progress_;
  Nanoseconds deadline_;
  runner::KernelLog kernel_log_{runner::KernelLog::From::boot};
  /// What is known before the first start, and what could not be read since.
  Machine machine_;
  runner::WorkerTarget worker_;
  /// Null if the user gave no command.
  std::unique_ptr<runner::Target> program_;
  /// The evidence of the program's last run.
  std::shared_ptr<audit::Evidence> last_run_ = std::make_shared<audit::Evidence>();
  std::optional<ContextHolder> holder_;
  std::optional<runner::PrivateJitCache> private_cache_;
  std::string cut_short_;
};

}  // namespace graphbench::doctor
