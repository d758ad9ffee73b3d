#pragma once

#include "bench/cli/parsing.h"
#include "bench/schedule/scheduler.h"
#include "bench/schedule/selection.h"
#include "bench/targets/program_target.h"

/// The flags that the commands which measure have in common.
namespace graphbench::cli {

struct MeasureFlags {
  runner::Selection selection;
  runner::Schedule schedule;
  runner::Setup setup;
  runner::Program program;
  /// The quoted commands of `ab` and `sweep`, as typed. `program` has the first.
  Arguments commands;
  TimeUnit unit;
  Context user_context;
  /// What check_recordings() returned.
  Context replay_facts;
};

/// --driver, --cupti, --env, --device and --worker.
void add_setup_flags(CLI::App& parser, runner::Setup& setup);

/// A flag for each external profiler.
void add_tool_flags(CLI::App& parser, runner::Setup& setup);

CLI::Option* add_ready_flag(CLI::App& parser, std::optional<Pattern>& ready);

/// The flags that mean something only for a user's program.
inline constexpr std::array kProgramFlags = {"--duration", "--step", "--ready", "--client",
                                             "--cold"};

/// --keep-traces, --duration, --step, --ready, --cold and --client.
void add_program_flags(CLI::App& parser, runner::Setup& setup, runner::Program& program);

/// All of MeasureFlags. Google Benchmark's flags that cannot be honoured are refused by name.
void add_measure_flags(CLI::App& parser, MeasureFlags& flags);

/// Parses those flags, and a user's program after "--". Returns false as parse() does.
bool parse_measure_flags(CLI::App& parser, const Arguments& arguments, MeasureFlags& flags);

/// Takes "--" and the command that follows it off the arguments. Empty if there is none.
Arguments take_command(Arguments& arguments);

/// The words of a command that is given as one argument. Throws UsageError, which names `what`.
Arguments split_command(const std::string& text, const std::string& what);

/// Takes any NAME=VALUE off the beginning of a command, and adds it to the variables.
Arguments without_variables(Arguments command, Environment& variables);

/// Marks a flag as one of Google Benchmark's. It can then also be set by an environment variable
/// with its name in capitals.
CLI::Option* as_benchmark_flag(CLI::Option* option);

/// Adds a flag that takes a number of seconds, no less than `least`.
CLI::Option* add_seconds_flag(CLI::App& parser, const std::string& name, double least,
                              Nanoseconds& duration, const std::string& description);

}  // namespace graphbench::cli
