#pragma once

#include "bench/cli/measurement.h"

/// The two set-ups of `ab` and `explain`.
namespace graphbench::cli {

struct SideFlags {
  std::array<std::string, 2> sides;
  bool takes_no_turns = false;
  /// "x.json" gives "x-a.json" and "x-b.json". Empty for no files.
  std::string file;
  /// For extra rounds.
  Nanoseconds budget = 0;
};

/// --a, --b and --no-turns.
void add_side_flags(CLI::App& parser, SideFlags& flags);

/// Returns the files that the sides will write; none if the user interrupts.
std::vector<std::string> add_sides(Measurement& measurement, const MeasureFlags& measure,
                                   const SideFlags& flags);

/// Now, as it can stand in a file's name.
std::string time_for_name();

}  // namespace graphbench::cli
