#pragma once

#include <filesystem>

#include "analysis/ci/workload.h"

namespace graphbench::ci {

struct Baseline {
  Run run;
  /// It is the only one of this workload, but --env set other variables for it.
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
  /// Stores the published form of a results file, unless it is unfit to judge by. Returns what
  /// there is to say of it.
  [[nodiscard]] std::string accept(const std::filesystem::path& file, const Acceptance& how) const;

 private:
  /// By the text of their workload.
  using Files = std::map<std::string, std::vector<std::filesystem::path>>;

  /// Of the run with this number, from 1.
  [[nodiscard]] std::filesystem::path path_of(const Run& run, std::size_t number) const;
  /// All those of the run's GPU.
  [[nodiscard]] Files files_of(const Run& run) const;

  std::filesystem::path folder_;
  std::string key_;
};

}  // namespace graphbench::ci
