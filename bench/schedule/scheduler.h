#pragma once

#include <random>

#include "bench/machine/xid.h"
#include "bench/schedule/progress.h"
#include "bench/schedule/turn_taking.h"

namespace graphbench::runner {

struct Schedule {
  int rounds = 10;
  Nanoseconds phase_timeout = 120 * kSecond;
  std::uint64_t seed = 0;
  /// Further rounds follow the scheduled ones until this much time has passed since the start.
  Nanoseconds soak = 0;
  /// In a round of two variants, their processes take turns, for the rows that can.
  bool takes_turns = false;
  /// Once `least_rounds` have run, no round begins that would end more than this long after the
  /// start. 0 means no limit.
  Nanoseconds budget = 0;
  int least_rounds = 1;
  /// If set, a variant whose driver cannot load on this machine is marked as such and not run
  /// again.
  bool passes_over_unloadable = false;
};

/// Why the whole run ended at once, for every variant.
struct Abort {
  enum class Kind {
    unkillable,   ///< a process outlived SIGKILL
    interrupted,  ///< by a signal
    no_gpu,       ///< no driver library or no GPU; nothing was measured
    bad_request,  ///< a flag that only a worker could check; nothing was measured
    error,        ///< an error of graphbench's own, such as a failed write
  };
  Kind kind = Kind::error;
  std::string message;

  [[nodiscard]] bool is_before_measuring() const {
    return kind == Kind::no_gpu || kind == Kind::bad_request;
  }
};

/// The abort that a variant's first process calls for, if it shows that nothing can be measured.
std::optional<Abort> find_obstacle(const JobResult& result);

/// Measures the rows of one or more variants in rounds. Each round gives every row one sample from
/// a fresh process, and runs its processes in a new random order, so that drift favours none.
class Scheduler {
 public:
  Scheduler(std::vector<Variant>& variants, Schedule schedule, RoundLimit& limit,
            Progress& progress);

  /// Runs the first start, if it is selected, and then rounds until every row is stopped.
  void run();
  /// In place of run(): one round of the rows that the variants have now. Its samples get the
  /// number `step`. Returns false if the run has been aborted.
  bool run_step(int step);
  /// Turns whatever `step` throws into an abort, so that the results so far are still reported.
  void guarded(const std::function<void()>& step);
  /// Probes the GPU again, and completes the results files. `signal` is the one that has
  /// interrupted the runner, or 0.
  std::optional<Abort> finish(int signal);

 private:
  /// A job that runs alone has no second side.
  using Task = TurnTaking::Pair;

  std::vector<Task> plan_round(int round);
  /// Returns false if no row was left to run.
  bool run_round(int round);
  /// Sets up the variants that are new, and runs the rows that come before any round.
  void begin_variants();
  /// Lets the variants replace their earlier files, once any variant has results.
  void release_files();
  void run_tasks(std::vector<Task> tasks, int round);
  /// Says how long the rounds will be, given the time of the first run of a program.
  void forecast(Nanoseconds run_took);
  /// How many more rounds of this length the budget has room for.
  [[nodiscard]] int rounds_that_fit(Nanoseconds round_took) const;
  void drop_stopped_rows(Variant& variant, std::vector<protocol::Row>& rows);
  void run_job(Variant& variant, Job job);
  void run_pair(const Task& task, int round);
  Supervision supervision();
  /// Takes in a process's result. Returns the jobs that it leaves to do.
  std::vector<Job> take(Variant& variant, const Job& job, JobResult result,
                        const std::vector<Xid>& xids);
  void record(Variant& variant, const JobResult& result);
  void abort(Abort::Kind kind, const std::string& message);
  void probe(Variant& variant, const std::string& suffix);
  void note(Variant& variant, const std::string& text);

  std::vector<Variant>& variants_;
  Schedule schedule_;
  RoundLimit& limit_;
  Progress& progress_;
  std::mt19937_64 random_;
  TurnTaking turns_;
  Nanoseconds began_ = monotonic_now();
  Nanoseconds in_targets_ = 0;
  Nanoseconds last_round_took_ = 0;
  bool has_forecast_ = false;
  bool has_results_ = false;
  std::optional<int> step_;
  std::optional<Abort> abort_;
};

}  // namespace graphbench::runner
