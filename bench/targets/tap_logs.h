#pragma once

#include "bench/targets/target.h"

namespace graphbench::runner {

/// Reads what the tap writes from the processes of a user's program.
class TapLogs {
 public:
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

  /// Turns the status of the whole program into that of the process that last called the driver.
  void find_phase(PhaseStatus& status);

  /// Gives `result` the phases and facts of the process that spent longest in the driver.
  void add_phases(const Transcript& transcript, JobResult& result);

 private:
  struct ProcessLog {
    Descriptor file;
    std::string unparsed;
    /// When the driver loaded the tap.
    std::optional<Clocks> loaded;
    std::optional<protocol::Milestone> in_progress;
    Nanoseconds last_entry = 0;
    std::map<std::string, Clocks> totals;
    Context facts;

    void accept(const protocol::Event& event);
    [[nodiscard]] Nanoseconds time_in_driver(Nanoseconds now) const;
  };

  void catch_up();

  TemporaryFolder folder_{"graphbench-tap"};
  /// By pid.
  std::map<int, ProcessLog> logs_;
};

}  // namespace graphbench::runner
