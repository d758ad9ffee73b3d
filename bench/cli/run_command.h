#pragma once

#include <set>

#include "bench/cli/parsing.h"
#include "model/result.h"
#include "support/clock.h"

namespace graphbench::cli {

/// Lets a run go on after its scheduled rounds.
struct ExtraRounds {
  Nanoseconds budget = 0;
  /// The rows that need more samples, given the run so far.
  std::function<std::set<std::string>(const Run&)> find_open_rows;
};

/// `graphbench` with no subcommand.
int run_command(CLI::App& parser, const Arguments& arguments, const ExtraRounds& extra = {});

}  // namespace graphbench::cli
