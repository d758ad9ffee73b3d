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
  /// For extra rounds.
  Nanoseconds budget = 0;
};

struct NamedSetup {
  /// As the user gave them, with credentials masked.
  std::string flags;
  /// Put before its messages.
  std::string label;
  runner::Setup setup;
  runner::Program program;
  /// Empty for none.
  std::string file;
  /// If `flags` ends in a command: the same with only that command's identity.
  std::string published_flags;

  /// Takes a command that was given as one argument.
  void set_command(const std::string& text);
};

/// For those of `ab` and `sweep`.
void add_command_arguments(CLI::App& parser, MeasureFlags& flags, const std::string& description);

/// --a, --b and --no-turns.
void add_side_flags(CLI::App& parser, SideFlags& flags);
void add_turns_flag(CLI::App& parser, SideFlags& flags);
void add_budget_flag(CLI::App& parser, SideFlags& flags);

/// parse_measure_flags(), with the defaults of a command that has a budget.
bool parse_side_flags(CLI::App& parser, const Arguments& arguments, MeasureFlags& measure,
                      const SideFlags& flags);

/// A set-up's own flags on top of the common ones, validated. An error begins with `name`.
runner::Setup with_own_flags(runner::Setup setup, const std::string& flags,
                             const std::string& name);

/// The file in the folder `given`, or that file's name with `part` added.
std::string setup_file(const std::string& given, const std::string& part);

/// What tells `compare` how the runs were measured.
Context interleaving_facts(int rounds, Nanoseconds budget);

/// Adds its variant. Returns false if the user interrupts.
bool add_interleaved(Measurement& measurement, const NamedSetup& named, const Context& facts = {});

/// Returns the files that the sides will write; none if the user interrupts.
std::vector<std::string> add_sides(Measurement& measurement, const SideFlags& flags);

/// Runs the rounds of the two sides, and more for `budget` while a row is open. Nothing if there is
/// nothing here to measure.
std::optional<Comparison> run_sides(Measurement& measurement, Nanoseconds budget,
                                    const CompareOptions& options);

/// The time and the pid, so that no default name is that of another command's file.
std::string unique_name_part();

}  // namespace graphbench::cli
