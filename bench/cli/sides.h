#pragma once

#include "analysis/compare/comparison.h"
#include "bench/cli/measurement.h"

/// Set-ups that are measured in the same rounds: the two sides of `ab` and `explain`, and those of
/// `sweep`.
namespace graphbench::cli {

struct SideFlags {
  std::array<std::string, 2> sides;
  bool takes_no_turns = false;
  /// "x.json" gives "x-a.json" and "x-b.json". Empty for no files.
  std::string file;
  /// The time allowed for extra rounds.
  Nanoseconds budget = 0;
};

struct NamedSetup {
  /// The flags as the user gave them, with credentials masked.
  std::string flags;
  /// The prefix of the set-up's messages.
  std::string label;
  runner::Setup setup;
  runner::Program program;
  /// The path of its results file, or empty if it has none.
  std::string file;
  /// If `flags` ends in a command, this is the same text with the command replaced by its identity.
  std::string published_flags;

  /// Takes a command that was given as one argument.
  void set_command(const std::string& text);
};

/// Adds the positional arguments for the quoted commands of `ab` and `sweep`.
void add_command_arguments(CLI::App& parser, MeasureFlags& flags, const std::string& description);

/// --a, --b and --no-turns.
void add_side_flags(CLI::App& parser, SideFlags& flags);
void add_turns_flag(CLI::App& parser, SideFlags& flags);
void add_budget_flag(CLI::App& parser, SideFlags& flags);

/// parse_measure_flags(), with the defaults of a command that has a budget.
bool parse_side_flags(CLI::App& parser, const Arguments& arguments, MeasureFlags& measure,
                      const SideFlags& flags);

/// Applies a set-up's own flags on top of the common ones, and validates the result. An error's
/// message begins with `name`.
runner::Setup with_own_flags(runner::Setup setup, const std::string& flags,
                             const std::string& name);

/// If `given` is a folder, returns PART.json in it. Otherwise returns `given` with `part` added to
/// its name.
std::string setup_file(const std::string& given, const std::string& part);

/// The facts that tell `compare` how the runs were measured.
Context interleaving_facts(int rounds, Nanoseconds budget);

/// Adds a variant for the set-up. Returns false if the user interrupts.
bool add_interleaved(Measurement& measurement, const NamedSetup& named, const Context& facts = {});

/// Adds the variants of both sides. Returns the files that they will write, or none if the user
/// interrupts.
std::vector<std::string> add_sides(Measurement& measurement, const SideFlags& flags);

/// Runs the rounds of the two sides, and extra ones for up to `budget` while a row is unsettled.
/// Returns nothing if this machine has nothing to measure.
std::optional<Comparison> run_sides(Measurement& measurement, Nanoseconds budget,
                                    const CompareOptions& options);

/// The time and the pid, so that no default name is that of another command's file.
std::string unique_name_part();

}  // namespace graphbench::cli
