#pragma once

#include "bench/protocol/tap.h"
#include "bench/targets/target.h"
#include "support/mapped_file.h"

namespace graphbench::runner {

/// One process of a user's program that did work for the GPU.
struct Rank {
  int number = 0;
  const protocol::ProcessLog* log = nullptr;
};

/// The folder of one run of a user's program, and the logs that the tap keeps there. They may be
/// read while the program runs.
class TapLogs {
 public:
  TapLogs();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

  /// Takes in the logs of new processes. Throws UsageError if a tap could not write.
  void refresh();
  /// The same once the program has ended, with the launches that its threads had yet to add.
  void finish();

  /// Those that made a context or, if none did, those that called cuInit. A launcher that only
  /// counts the GPUs is therefore no rank.
  [[nodiscard]] std::vector<Rank> ranks() const;

  /// The rank that spent longest in the driver's start-up calls. Null if there is none.
  [[nodiscard]] const protocol::ProcessLog* busiest(Nanoseconds now) const;

  struct CallInFlight {
    int pid = 0;
    protocol::Call call = protocol::Call::none;
    Nanoseconds began = 0;
  };
  /// The oldest in a live process, of the start-up calls if there are any.
  [[nodiscard]] std::optional<CallInFlight> oldest_call() const;

  /// Turns the status of the whole program into that of the process that last called the driver.
  void find_phase(PhaseStatus& status) const;

 private:
  TemporaryFolder folder_{"graphbench-tap"};
  std::map<std::filesystem::path, MappedFile> files_;
  std::vector<protocol::ProcessLog*> logs_;
};

/// The phase of a start-up call, or the case of a graph call.
const char* phase_of(protocol::Call call);

/// The start-up call that the process is in, or died in.
const protocol::ThreadLog* startup_call_in_flight(const protocol::ProcessLog& log);

/// The phase of that call, or of one that failed the start, or else Rest.
const char* startup_phase_at_end(const protocol::ProcessLog& log);

/// Entry 0, and those in use.
std::span<const protocol::GraphLog> graphs_of(const protocol::ProcessLog& log);

ProcessStart describe_process(const Rank& rank, const Transcript& transcript);

/// Gives `result` the pid, the facts and the phases of one process.
void add_phases(const protocol::ProcessLog& log, const Transcript& transcript, JobResult& result);

}  // namespace graphbench::runner
