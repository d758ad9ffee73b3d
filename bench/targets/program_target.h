#pragma once

#include "analysis/audit/evidence.h"
#include "bench/targets/cold_caches.h"
#include "bench/targets/ended_program.h"
#include "bench/targets/program_traces.h"
#include "model/fingerprint.h"
#include "model/name_filter.h"
#include "model/profiler_state.h"
#include "support/pattern.h"

namespace graphbench::runner {

struct Program {
  /// Empty if the target is a worker.
  std::vector<std::string> command;
  /// How long the program runs before it is stopped, or 0 to wait for its end.
  Nanoseconds duration = 0;
  /// Matches the line of output with which the program says that it is ready.
  std::optional<Pattern> ready;
  /// The command that drives the program, if that is a server. Empty if there is none.
  std::vector<std::string> client;
  /// If set, this makes the command run in a copy of the user's checkout.
  std::function<void(Command&)> relocate;
  /// The NVTX range that marks a step. Empty if steps are to be found from its calls.
  std::string step_range;
  /// Each run gets empty compilation caches.
  bool is_cold = false;
  /// Selects among the rows that the program's runs turn out to have.
  NameFilter filter;
  /// For `doctor`: the result has the phases of the start, and no rows. A program that says that
  /// it is ready is then stopped.
  bool times_only_start = false;
  /// For `record`: if set, the tap keeps the graphs, and this is called with their folder after
  /// each run.
  std::function<void(const std::filesystem::path&, const std::vector<trace::Rank>&)> take_graphs;
  /// If set, this collects what the runs show for an audit.
  std::shared_ptr<audit::Evidence> evidence;
  /// The state in which the GPU's work is timed for an audit. If it is cupti-graph, the tap traces
  /// more than that state normally does, so those rows must not be kept.
  ProfilerState state_for_work_times = kCuptiKernel;
  /// The graphs that the program's runs have had. Copies of this struct share them, so that all
  /// set-ups give a graph the same number.
  std::shared_ptr<Fingerprints> graphs = std::make_shared<Fingerprints>();
};

/// A user's command, which the tap traces from inside. It lists one row for each profiler state,
/// and only a run shows which other rows it has.
class ProgramTarget : public Target {
 public:
  /// Throws UsageError if the command cannot be run, or if this build has no tap.
  ProgramTarget(Setup given, Executor execute, Program program);

  [[nodiscard]] std::vector<protocol::Row> rows() const override;
  [[nodiscard]] JobResult run(const Job& job, Supervision supervision) const override;

 private:
  /// Whether the program's runs get the redirector. The first run finds out whether they need it.
  enum class Redirection { untried, needed, needless };

  /// Why the job cannot be run at all, if it cannot.
  [[nodiscard]] std::optional<Failure> find_obstacle(const std::string& state) const;
  [[nodiscard]] bool gives_calls(const protocol::Row& row) const;
  [[nodiscard]] bool gives_work_times(const protocol::Row& row) const;
  [[nodiscard]] bool reads_memory(const protocol::Row& row) const;
  [[nodiscard]] Command tapped_command(const Job& job, const std::filesystem::path& folder) const;
  /// Unless `caches` is null, the program uses them in place of the user's.
  [[nodiscard]] JobResult run_with(const ColdCaches* caches, const Job& job,
                                   const Supervision& supervision) const;
  /// Runs the program once more with the caches that a cold run has filled, for the account of a
  /// warm start.
  void add_warm_start(const ColdCaches& caches, const Job& job,
                      const Supervision& supervision) const;
  void add_evidence(const protocol::Row& row, EndedProgram ended, const JobResult& result) const;
  /// Runs the command, and watches it until it ends.
  [[nodiscard]] EndedProgram follow(const Command& command, ProgramTraces& traces,
                                    bool samples_host, Supervision supervision) const;
  [[nodiscard]] std::vector<Series> find_rows(const protocol::Row& row, const EndedProgram& ended,
                                              trace::Ending ending) const;
  void note_own_profiler(const protocol::Row& row, const EndedProgram& ended,
                         const JobResult& result) const;
  void add_rows(const protocol::Row& row, const EndedProgram& ended, JobResult& result) const;

  Program program_;
  std::optional<Command> client_;
  /// The path of the real driver library, or the reason why there is none.
  std::string driver_;
  std::string driver_absence_;
  // This and the members below are learned as the jobs run.
  mutable std::optional<std::string> default_cupti_;
  /// If set, the program has a profiler of its own and can only run in the state `none`. The text
  /// says why.
  mutable std::string own_profiler_;
  /// Set once a run has ended well, with no process that bypassed the tap.
  mutable bool has_been_seen_ = false;
  mutable bool has_tried_warm_start_ = false;
  /// The count rows of the program's first run.
  mutable std::vector<Series> first_counts_;
  mutable Redirection redirection_ = Redirection::untried;
};

}  // namespace graphbench::runner
