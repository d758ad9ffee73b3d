#pragma once

#include <filesystem>

#include "model/result.h"

namespace graphbench::ci {

/// A folder with a baseline for each value of one fact, such as the GPU's UUID. A baseline's first
/// run is VALUE.json, and any more are VALUE.2.json and so on. Errors throw.
class Baselines {
 public:
  Baselines(std::filesystem::path folder, std::string key)
      : folder_(std::move(folder)), key_(std::move(key)) {}

  /// Nothing if there is none for this run's GPU, or if the run never reached one.
  [[nodiscard]] std::optional<Run> find(const Run& run) const;

  struct Acceptance {
    bool allows_failures = false;
    /// Otherwise the run replaces the baseline.
    bool adds = false;
  };
  /// Stores a results file, unless it is unfit to judge by. Returns what there is to say of it.
  [[nodiscard]] std::string accept(const std::filesystem::path& file, const Acceptance& how) const;

 private:
  /// Of the run with this number, from 1.
  [[nodiscard]] std::filesystem::path path_of(const Run& run, std::size_t number) const;
  [[nodiscard]] std::vector<std::filesystem::path> files_of(const Run& run) const;

  std::filesystem::path folder_;
  std::string key_;
};

}  // namespace graphbench::ci
