#pragma once

#include <filesystem>

#include "analysis/ci/workload.h"

namespace graphbench::ci {

struct Baseline {
  Run run;
  /// Whether --env set other variables for the baseline than for the run. It is used anyway,
  /// because it is the workload's only baseline.
  bool has_other_variables = false;
};

/// A folder with a baseline for each workload and each value of one fact, such as the GPU's UUID. A
/// baseline's first run is VALUE@WORKLOAD.json, and any more are VALUE@WORKLOAD.2.json and so on.
/// Errors throw.
class Baselines {
 public:
  Baselines(std::filesystem::path folder, std::string key)
      : folder_(std::move(folder)), key_(std::move(key)) {}

  /// Nothing if there is none for this run's GPU and workload, or if the run never reached a GPU.
  [[nodiscard]] std::optional<Baseline> find(const Run& run) const;
  /// Says which baseline is lacking, and which there are.
  [[nodiscard]] std::string absence_text(const Run& run) const;

  struct Acceptance {
    bool allows_failures = false;
    /// Otherwise the run replaces the baseline.
    bool adds = false;
  };
  /// Stores the published form of a results file as a baseline, and returns a message for the user.
  /// Throws UsageError if the run is unfit to be a baseline.
  [[nodiscard]] std::string accept(const std::filesystem::path& file, const Acceptance& how) const;

 private:
  /// By the text of their workload.
  using Files = std::map<std::string, std::vector<std::filesystem::path>>;

  /// Returns the path of the baseline's run with this number, counted from 1.
  [[nodiscard]] std::filesystem::path path_of(const Run& run, std::size_t number) const;
  /// Returns the files of every baseline for the run's GPU.
  [[nodiscard]] Files files_of(const Run& run) const;

  std::filesystem::path folder_;
  std::string key_;
};

}  // namespace graphbench::ci
