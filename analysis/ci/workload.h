#pragma once

#include "model/result.h"

namespace graphbench::ci {

/// What a check measures. Each workload has its own baseline.
struct Workload {
  /// A title, and a digest of the command or suite and the choice of rows. It is safe in a file's
  /// name.
  std::string name;
  /// A digest of what --env set, apart from credentials. Empty if that is nothing.
  std::string variables;

  /// Works out the workload from the run's facts. A path under the current folder counts as
  /// relative, so that checkouts in different places agree.
  static Workload derive(const Run& run);
  /// Returns the workload that the run's check recorded, or else derives it.
  static Workload of(const Run& run);
  static Workload parse(std::string_view text);

  /// "NAME", or "NAME+VARIABLES".
  [[nodiscard]] std::string text() const;

  bool operator==(const Workload&) const = default;
};

/// Replaces every character but letters, digits and "-" with "_".
std::string as_file_name(std::string text);

}  // namespace graphbench::ci
