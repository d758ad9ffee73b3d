#pragma once

#include "bench/cli/measure_flags.h"

namespace graphbench::cli {

/// The steps that the commands which measure have in common.
class Measurement {
 public:
  explicit Measurement(const MeasureFlags& flags);

  /// The selected rows of the set-up's worker; none if the user interrupts.
  std::vector<protocol::Row> list_rows(const runner::Setup& setup);

  /// Throws UsageError if the destination cannot be written, or if a profiler that was asked for
  /// by name is absent.
  void add_side(std::string label, const runner::Setup& given, std::vector<protocol::Row> rows,
                const runner::Destination& destination);

  /// Runs the scheduled rounds, then `extend` if given, and completes the files.
  void run(const std::function<void(runner::Campaign&)>& extend = {});

  /// Says why, and returns the exit status, if the run ended in a way that outranks its results.
  [[nodiscard]] std::optional<int> overriding_status();

  /// Whether the run stopped because there is nothing here to measure.
  [[nodiscard]] bool never_began() const;
  [[nodiscard]] const std::optional<runner::Stop>& stop() const { return stop_; }
  void say(const std::string& line) { progress_.say(line); }
  std::vector<runner::Side>& sides() { return sides_; }

 private:
  const MeasureFlags& flags_;
  runner::Interrupts interrupts_;
  runner::Executor execute_;
  runner::Progress progress_{stderr};
  std::vector<runner::Side> sides_;
  std::optional<runner::Stop> stop_;
};

}  // namespace graphbench::cli
