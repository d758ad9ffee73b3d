#pragma once

#include <set>

#include "bench/cli/parsing.h"
#include "model/result.h"
#include "support/clock.h"

namespace graphbench::cli {

/// What a check adds to a run.
struct CheckHooks {
  /// The time allowed for rounds after the scheduled ones.
  Nanoseconds budget = 0;
  /// The rows that need more samples, given the run so far.
  std::function<std::set<std::string>(const Run&)> find_open_rows;
  /// Facts to record, given the run before it begins. May be empty.
  std::function<Context(const Run&)> describe;
};

/// `graphbench` with no subcommand.
int run_command(CLI::App& parser, const Arguments& arguments, const CheckHooks& check = {});

}  // namespace graphbench::cli
