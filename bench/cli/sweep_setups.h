#pragma once

#include "bench/cli/sides.h"

namespace graphbench::cli {

/// The flags of `sweep` that list set-ups.
struct SweepLists {
  Arguments each;
  bool bisects = false;
};

/// The set-ups in their order: every combination of the commands, of --each, and of the lists in
/// --driver and --cupti. Fetches what they need. Throws UsageError.
std::vector<NamedSetup> list_setups(const SweepLists& lists, const MeasureFlags& measure);

/// Gives each set-up its file, and returns the page's. `out` is NAME.json, or a folder, which is
/// made if it ends in a slash.
std::string name_files(const std::string& out, std::vector<NamedSetup>& setups);

}  // namespace graphbench::cli
