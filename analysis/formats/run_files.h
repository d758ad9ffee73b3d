#pragma once

#include <filesystem>

/// The files that a run may leave beside its results file, so that an earlier run's is not lost.
namespace graphbench {

/// Holds a run that measured nothing for a reason of the machine's, such as a lost driver. The
/// results file is then an earlier run's, and says nothing of the machine as it is now.
inline std::filesystem::path attempt_file(std::filesystem::path results) {
  return results += ".attempt";
}

/// Holds the complete results that a run has replaced, until that run is complete too.
inline std::filesystem::path earlier_file(std::filesystem::path results) {
  return results += ".earlier";
}

}  // namespace graphbench
