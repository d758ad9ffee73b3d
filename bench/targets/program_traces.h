#pragma once

#include <fstream>
#include <set>

#include "analysis/trace/reducer.h"
#include "bench/targets/target.h"
#include "bench/targets/trace_reader.h"
#include "support/mapped_file.h"

namespace graphbench::runner {

/// The folder of one run of a user's program, and the traces that the tap writes there. They are
/// reduced while the program runs.
class ProgramTraces {
 public:
  /// If `kept_in` is a folder, each process's trace is also written there as text.
  ProgramTraces(trace::ReducerOptions options, std::filesystem::path kept_in);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

  /// Takes in what is new. Throws UsageError if a tap could not write.
  void refresh() { take_until(monotonic_now()); }
  /// Takes in the rest once the program has ended. Call it only once.
  std::vector<trace::ProcessSummary> finish();

  /// See StepFinder::begin_at().
  void begin_steps_at(Nanoseconds ready, Nanoseconds lag);

  struct CallInFlight {
    int pid = 0;
    TraceEvent event;
  };
  /// The oldest call in flight in any live process. Start-up calls are preferred to all others.
  [[nodiscard]] std::optional<CallInFlight> oldest_call() const;
  [[nodiscard]] bool has_call_from_before(Nanoseconds moment) const;
  /// The pids of the traced processes that have ended.
  [[nodiscard]] std::set<int> ended_processes() const;

  /// Turns the status of the whole program into that of the process that last called the driver.
  void find_phase(PhaseStatus& status) const;

 private:
  struct Process {
    Process(const Descriptor& descriptor, const trace::ReducerOptions& options)
        : file(descriptor, sizeof(protocol::TraceBuffer)),
          reader(*file.as<protocol::TraceBuffer>()),
          reducer(options) {}

    MappedFile file;
    TraceReader reader;
    trace::Reducer reducer;
    std::ofstream kept;
  };

  /// The calls in flight in processes that are still alive.
  [[nodiscard]] std::vector<CallInFlight> calls_in_flight() const;
  void find_new_processes();
  void take_until(Nanoseconds until);
  void keep(Process& process, const TraceReader::Batch& batch) const;

  trace::ReducerOptions options_;
  std::filesystem::path kept_in_;
  TemporaryFolder folder_{"graphbench-tap"};
  std::map<std::filesystem::path, Process> processes_;
};

}  // namespace graphbench::runner
