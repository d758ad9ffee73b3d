#pragma once

#include "analysis/doctor/evidence.h"
#include "bench/runner/supervisor.h"
#include "support/temporary_folder.h"

namespace graphbench::doctor {

/// Reads what the injected library writes from the processes of a user's program.
class InjectionLogs {
 public:
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

  /// Turns the supervisor's look at the whole program into one at the process and phase that
  /// matter.
  runner::Look refine(const runner::Look& look);

  /// Gives `start` the phases and facts of the process that spent longest in the driver.
  void describe(const runner::Transcript& transcript, Start& start);

 private:
  struct Log {
    Descriptor file;
    std::string unparsed;
    /// When the driver loaded the library.
    std::optional<Clocks> loaded;
    std::optional<protocol::Milestone> in_progress;
    Nanoseconds last_entry = 0;
    std::map<std::string, Clocks> totals;
    Context facts;

    void accept(const protocol::Event& event);
    [[nodiscard]] Nanoseconds time_in_driver(Nanoseconds now) const;
  };

  void catch_up();

  TemporaryFolder folder_{"graphbench-doctor"};
  /// By pid.
  std::map<int, Log> logs_;
};

}  // namespace graphbench::doctor
