#pragma once

#include "bench/schedule/recorder.h"
#include "bench/schedule/stopping.h"

namespace graphbench::runner {

/// One target with its rows and its results. A plain run has one variant, `ab` has two, and `sweep`
/// one for each set-up.
struct Variant {
  /// The prefix of the variant's messages. It is empty in a plain run.
  std::string label;
  std::unique_ptr<Target> target;
  std::vector<protocol::Row> rows;
  Recorder recorder;

  std::vector<std::unique_ptr<StoppingRule>> rules;
  /// Why a rule gave up on the variant, or on some of its rows. Empty if none has.
  std::string given_up;
  bool has_run_first_rows = false;
  bool has_started = false;
  bool has_released_file = false;
  bool has_been_probed = false;
};

/// Runs the NVML probe, and records its facts with `suffix` added to their keys. A failure or a
/// freeze of the probe is recorded too. Returns warnings about what may disturb the figures.
std::vector<std::string> record_gpu_state(Variant& variant, const std::string& suffix,
                                          Nanoseconds phase_timeout);

/// Whether the first probe got its answers.
bool has_gpu_state(const Run& run);

}  // namespace graphbench::runner
