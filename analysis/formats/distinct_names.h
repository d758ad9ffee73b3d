#pragma once

#include <set>

#include "analysis/formats/row_fields.h"

namespace graphbench {

/// Google Benchmark lets two benchmarks have one name. The second then becomes "NAME #2".
class DistinctNames {
 public:
  std::string of(const std::string& name, const RowFields& row, bool is_aggregate) {
    Uses& uses = uses_[name];
    if (row.has("family_index")) {
      const std::pair place(row.get("family_index", 0.0),
                            row.get("per_family_instance_index", 0.0));
      uses.current = uses.by_place.try_emplace(place, uses.by_place.size()).first->second;
    } else if (!is_aggregate) {
      // Versions that wrote no such index kept a benchmark's repetitions together.
      const bool starts_again = uses.is_summed_up || row.get("repetition_index", 1.0) == 0;
      if (starts_again && uses.has_samples) ++uses.current;
      uses.has_samples = true;
    }
    uses.is_summed_up = is_aggregate;
    if (uses.current == 0) return name;
    shared_.insert(name);
    return fmt::format("{} #{}", name, uses.current + 1);
  }

  /// Like of(), for versions of Google Benchmark that mark an aggregate only by a suffix of its
  /// name.
  std::string of_unmarked(const std::string& name, const RowFields& row) {
    const std::size_t cut = name.rfind('_');
    const std::string stem = name.substr(0, cut);
    const bool is_aggregate =
        uses_.contains(stem) && cut < name.size() &&
        (name.ends_with("_mean") || name.ends_with("_median") || name.ends_with("_stddev"));
    return is_aggregate ? of(stem, row, true) + name.substr(cut) : of(name, row, false);
  }

  [[nodiscard]] std::vector<std::string> shared() const { return {shared_.begin(), shared_.end()}; }

 private:
  struct Uses {
    std::map<std::pair<double, double>, std::size_t> by_place;
    std::size_t current = 0;
    bool has_samples = false;
    bool is_summed_up = false;
  };

  std::unordered_map<std::string, Uses> uses_;
  std::set<std::string> shared_;
};

}  // namespace graphbench
