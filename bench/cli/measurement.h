#pragma once

#include "bench/cli/measure_flags.h"

namespace graphbench::cli {

/// The steps that the commands which measure have in common.
class Measurement {
 public:
  explicit Measurement(const MeasureFlags& flags) : flags_(flags) {}

  /// The selected rows of the set-up's target; none if the user interrupts.
  std::vector<protocol::Row> list_rows(const runner::Setup& setup, const runner::Program& program);

  /// Throws UsageError if the destination cannot be written, or if a profiler that was asked for
  /// by name is absent.
  void add_variant(std::string label, const runner::Setup& given, runner::Program program,
                   std::vector<protocol::Row> rows, const runner::Destination& destination);

  /// Runs rounds until the limit or a variant's own rules stop them, and completes the files.
  void run(runner::RoundLimit& limit);

  /// In place of run(): `search` runs steps of its own choice, and may add variants.
  void run_steps(const std::function<void(runner::Scheduler&)>& search);

  /// If the run ended in a way that matters more than its results, prints why and returns the exit
  /// status.
  [[nodiscard]] std::optional<int> overriding_status();

  /// Whether the run stopped because there is nothing here to measure.
  [[nodiscard]] bool never_began() const;
  /// Whether any variant has results. If none has, no earlier file was replaced.
  [[nodiscard]] bool has_results() const;
  [[nodiscard]] bool was_aborted_by(runner::Abort::Kind kind) const {
    return abort_ && abort_->kind == kind;
  }
  void say(const std::string& line) { progress_.say(line); }
  [[nodiscard]] const MeasureFlags& flags() const { return flags_; }
  std::vector<runner::Variant>& variants() { return variants_; }
  /// The audit evidence of the variant with this index, which must measure a program.
  [[nodiscard]] const audit::Evidence& evidence(std::size_t index) const {
    return *evidence_.at(index);
  }
  [[nodiscard]] const runner::Executor& executor() const { return execute_; }

 private:
  std::unique_ptr<runner::Target> make_target(const runner::Setup& setup,
                                              const runner::Program& program);
  void add_audits();
  void finish(runner::Scheduler& scheduler);
  [[nodiscard]] bool any_run(const std::function<bool(const Run&)>& holds) const;

  const MeasureFlags& flags_;
  runner::Interrupts interrupts_;
  runner::Executor execute_ = runner::make_executor(interrupts_);
  runner::Progress progress_{stderr};
  std::vector<runner::Variant> variants_;
  /// One for each variant. It is null for a worker.
  std::vector<std::shared_ptr<audit::Evidence>> evidence_;
  std::optional<runner::Abort> abort_;
};

}  // namespace graphbench::cli
