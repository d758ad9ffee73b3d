#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "bench/protocol/sender.h"

namespace graphbench::worker {

/// Names a stretch of time in a profiler's trace.
class NvtxRange {
 public:
  explicit NvtxRange(const std::string& name);
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange();

 private:
  std::uint64_t id_;
};

/// Tells the runner and NVTX what the worker is doing, and times the phases of start-up.
class Phases {
 public:
  explicit Phases(const protocol::Sender& sender) : sender_(sender) {}

  /// Later phases belong to this row.
  void begin_row(const std::string& row);
  void end_row();
  void enter(const std::string& phase);
  void restart_deadline() const { sender_.send(protocol::PhaseEntered{phase_, row_}); }

  /// Enters the phase and times `work`. The time counts only once it is given to record().
  template <typename Work>
  Clocks time(const std::string& phase, Work work) {
    enter(phase);
    const Clocks begin = Clocks::now();
    work();
    return Clocks::now() - begin;
  }

  template <typename Work>
  void time_and_record(const std::string& phase, Work work) {
    record(phase, time(phase, work));
  }

  void record(const std::string& phase, const Clocks& took);
  /// Records the end of a span that began at exec.
  void record_milestone(const std::string& phase, const Clocks& at) const;

  [[nodiscard]] const std::map<std::string, Clocks>& recorded() const { return recorded_; }

 private:
  const protocol::Sender& sender_;
  std::string row_;
  std::string phase_;
  std::optional<NvtxRange> row_range_;
  std::optional<NvtxRange> phase_range_;
  std::map<std::string, Clocks> recorded_;
};

}  // namespace graphbench::worker
