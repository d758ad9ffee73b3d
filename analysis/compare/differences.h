#pragma once

#include "model/result.h"

namespace graphbench {

/// A context value that is not the same in two runs. A value that a run lacks is empty.
struct Difference {
  std::string key;
  std::string base;
  std::string next;
};

template <typename Json>
void to_json(Json& json, const Difference& difference) {
  json = {{"key", difference.key}, {"base", difference.base}, {"new", difference.next}};
}

/// What differs between the machines and set-ups, leaving out what differs between any two runs.
std::vector<Difference> find_differences(const Run& base, const Run& next);

/// Replaces each command by its identity, for a page, Markdown or JUnit.
std::vector<Difference> published(std::vector<Difference> differences);

/// Such as "kernel_module: '580.1' became '590.2'".
std::string difference_text(const Difference& difference);

inline constexpr const char* kUserModeOnlyWarning =
    "the runs used one kernel module, so only the user-mode half of the driver is compared";

/// Warns of differences that may distort the comparison. Interleaved runs get fewer warnings,
/// because the user asked for their differences.
std::vector<std::string> difference_warnings(const std::vector<Difference>& differences,
                                             bool is_interleaved = false);

}  // namespace graphbench
