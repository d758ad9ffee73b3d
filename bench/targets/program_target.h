#pragma once

#include "analysis/audit/evidence.h"
#include "analysis/trace/rows.h"
#include "bench/targets/cold_caches.h"
#include "bench/targets/program_traces.h"
#include "model/fingerprint.h"
#include "model/name_filter.h"
#include "model/profiler_state.h"
#include "support/pattern.h"

namespace graphbench::runner {

struct Program {
  /// Empty if the target is a worker.
  std::vector<std::string> command;
  /// How long it runs before it is stopped, or 0 to wait for its end.
  Nanoseconds duration = 0;
  /// The line of its output that says that it is ready.
  std::optional<Pattern> ready;
  /// What drives a server. Empty for none.
  std::vector<std::string> client;
  /// If there is one, it makes the command run in a copy of the user's checkout.
  std::function<void(Command&)> relocate;
  /// The NVTX range that marks a step. Empty if steps are to be found from its calls.
  std::string step_range;
  /// Each run gets empty compilation caches.
  bool is_cold = false;
  /// Of the rows that its runs bring to light.
  NameFilter filter;
  /// For `doctor`: the result has the phases of the start, and no rows. A program that says that
  /// it is ready is then stopped.
  bool times_only_start = false;
  /// For `record`: has the tap keep the graphs, and is called with their folder when a run has
  /// ended.
  std::function<void(const std::filesystem::path&, const std::vector<trace::Rank>&)> take_graphs;
  /// If there is one, it is given what the runs show for an audit.
  std::shared_ptr<audit::Evidence> evidence;
  /// In cupti-graph the tap then traces more than that state does, so its rows must not be kept.
  ProfilerState state_for_work_times = kCuptiKernel;
  /// Those that its runs have had. Copies share them, so that all set-ups number a graph alike.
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
  struct Ended;
  /// Whether the program's runs get the redirector. The first finds out if they need it.
  enum class Redirection { untried, needed, needless };

  /// Why the job cannot be run at all, if it cannot.
  [[nodiscard]] std::optional<Failure> find_obstacle(const std::string& state) const;
  [[nodiscard]] bool gives_calls(const protocol::Row& row) const;
  [[nodiscard]] bool gives_work_times(const protocol::Row& row) const;
  [[nodiscard]] bool reads_memory(const protocol::Row& row) const;
  [[nodiscard]] Command tapped_command(const Job& job, const std::filesystem::path& folder) const;
  /// `caches` take the place of the user's, unless they are null.
  [[nodiscard]] JobResult run_with(const ColdCaches* caches, const Job& job,
                                   const Supervision& supervision) const;
  /// Runs it once more with the caches that a cold run has filled, for the account of that start.
  void add_warm_start(const ColdCaches& caches, const Job& job,
                      const Supervision& supervision) const;
  void add_evidence(const protocol::Row& row, Ended ended, const JobResult& result) const;
  /// Follows the command to its end.
  [[nodiscard]] Ended follow(const Command& command, ProgramTraces& traces, bool samples_host,
                             Supervision supervision) const;
  /// With its failure, its facts and its phases, which are all that `doctor` needs.
  [[nodiscard]] JobResult result_of_start(const protocol::Row& row, const Ended& ended) const;
  void add_total(const protocol::Row& row, const Ended& ended, Counters proof,
                 JobResult& result) const;
  [[nodiscard]] trace::Ending ending_of(const Ended& ended, const JobResult& result) const;
  [[nodiscard]] std::vector<Series> find_rows(const protocol::Row& row, const Ended& ended,
                                              trace::Ending ending) const;
  void judge_outcome(const protocol::Row& row, const Ended& ended, JobResult& result) const;
  void add_rows(const protocol::Row& row, const Ended& ended, JobResult& result) const;

  Program program_;
  std::optional<Command> client_;
  /// The real driver library, or why there is none.
  std::string driver_;
  std::string driver_absence_;
  // What is learned as the jobs run.
  mutable std::optional<std::string> default_cupti_;
  /// Why the program can have no other state than `none`. Empty if it can.
  mutable std::string own_profiler_;
  /// A run has ended well, and no process of it bypassed the tap.
  mutable bool has_been_seen_ = false;
  mutable bool has_tried_warm_start_ = false;
  /// The counts of its first run.
  mutable std::vector<Series> first_counts_;
  mutable Redirection redirection_ = Redirection::untried;
};

}  // namespace graphbench::runner
