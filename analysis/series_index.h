#pragma once

#include <unordered_map>

#include "analysis/result.h"

namespace graphbench {

/// Finds a run's series by name while the run is being built.
class SeriesIndex {
 public:
  /// The series of that name, appended to `run` if it is new. Every call must pass the same run.
  Series& find_or_add(Run& run, const std::string& name) {
    const auto [entry, is_new] = positions_.try_emplace(name, run.series.size());
    if (is_new) run.series.push_back({name});
    return run.series[entry->second];
  }

  [[nodiscard]] bool contains(const std::string& name) const { return positions_.contains(name); }
  [[nodiscard]] const Series& at(const Run& run, const std::string& name) const {
    return run.series[positions_.at(name)];
  }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace graphbench
