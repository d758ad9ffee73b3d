#pragma once

#include "model/result.h"

namespace graphbench::ci {

/// What a check measures. Each workload has its own baseline.
struct Workload {
  /// Of the command or the suite, and of the choice of rows. It can stand in a file's name.
  std::string name;
  /// A digest of what --env set, apart from credentials. Empty if that is nothing.
  std::string variables;

  /// From the run's facts. A path under the current folder counts as relative, so that checkouts in
  /// different places agree.
  static Workload derive(const Run& run);
  /// The one that the run's check recorded, or else the derived one.
  static Workload of(const Run& run);
  static Workload parse(std::string_view text);

  /// "NAME", or "NAME+VARIABLES".
  [[nodiscard]] std::string text() const;

  bool operator==(const Workload&) const = default;
};

/// With "_" for all but letters, digits and "-".
std::string as_file_name(std::string text);

}  // namespace graphbench::ci
