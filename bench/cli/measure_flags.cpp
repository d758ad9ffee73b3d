#include "bench/cli/measure_flags.h"

#include <fmt/format.h>

#include <charconv>

#include "analysis/compare/judging.h"
#include "bench/cli/replay_flags.h"
#include "model/profiler_state.h"
#include "support/errors.h"
#include "support/shell_words.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

using Text = const std::string&;

CLI::Option* add_repeatable_flag(CLI::App& parser, Text name, Text description,
                                 const std::function<void(Text)>& take) {
  const auto take_all = [take](const Arguments& values) { std::ranges::for_each(values, take); };
  return parser.add_option_function<Arguments>(name, take_all, description)
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false)
      ->take_all();
}

/// Plain decimal only: CLI11 would read 010 as eight, and -1 as a huge unsigned number.
template <typename Number>
Number parse_number(Text text, Text flag, Number least, Number most) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec == std::errc() && result.ptr == end && value >= least && value <= most)
    return value;
  throw UsageError(fmt::format("{}: '{}' is not a number from {} to {}", flag, text, least, most));
}

void add_user_context(Text list, Context& context) {
  for (const std::string& pair : split(list, ',')) {
    const auto [key, value] = split_assignment(pair, "--benchmark_context");
    if (key.starts_with(kOwnFactPrefix)) {
      throw UsageError("--benchmark_context: keys that begin with graphbench_ are reserved");
    }
    context[key] = value;
  }
}

void add_selection_flags(CLI::App& parser, runner::Selection& selection) {
  as_benchmark_flag(add_text_flag(parser, "--benchmark_filter", "REGEX",
                                  "Run the names that match; a leading - inverts it",
                                  [&](Text pattern) { selection.filter = NameFilter(pattern); }));
  parser.add_option("--suite", selection.suite, "Which benchmarks to choose from (standard)")
      ->check(CLI::IsMember({"standard", "full", "lifecycle"}))
      ->type_name("NAME");
  add_text_flag(parser, "--profilers", "LIST|all", "Profiler states, with commas between",
                [&](Text list) {
                  if (list.empty()) throw UsageError("--profilers is empty");
                  selection.profilers = split(list, ',');
                });
}

void add_schedule_flags(CLI::App& parser, runner::Schedule& schedule) {
  add_text_flag(
      parser, "--soak", "DURATION", "Repeat the lifecycle suite or a program for 90s, 30m, 8h...",
      [&](Text seconds) {
        schedule.soak =
            static_cast<Nanoseconds>(parse_number(seconds, "--soak", 0.001, 3.6e9) * kSecond);
      })
      ->transform(
          CLI::AsNumberWithUnit(std::map<std::string, double>{{"s", 1}, {"m", 60}, {"h", 3600}})
              .description(""))
      // CLI11 would read a unit alone, as from "${UNSET}h", as one hour. This makes it zero, which
      // is refused.
      ->transform([](Text text) { return text.size() == 1 ? "0" + text : text; });
  as_benchmark_flag(
      add_text_flag(parser, "--benchmark_repetitions", "N",
                    "Rounds; each is a fresh process (10; lifecycle 5)", [&](Text text) {
                      schedule.rounds = parse_number(text, "--benchmark_repetitions", 1, 1'000'000);
                    }));
  add_seconds_flag(parser, "--timeout", 0.001, schedule.phase_timeout,
                   "Limit for each phase (120)");
  schedule.seed = std::random_device()();
  add_text_flag(parser, "--seed", "N", "Fixes the order of processes (random)", [&](Text text) {
    schedule.seed = parse_number<std::uint64_t>(text, "--seed", 0, UINT64_MAX);
  });
}

void add_refused_flags(CLI::App& parser) {
  const std::map<std::string, std::string> reasons = {
      {"benchmark_min_time", "cases get a fixed time; raise --benchmark_repetitions instead"},
      {"benchmark_min_warmup_time", "cases get a fixed warm-up"},
      {"benchmark_dry_run", "use --benchmark_repetitions=1"},
      {"benchmark_perf_counters", "run graphbench-worker by itself for these"},
      {"benchmark_counters_tabular", "--benchmark_format=csv gives counters as columns"},
      {"v", "there are no verbosity levels"}};
  for (const auto& entry : reasons) {
    const auto refuse = [entry](Text /*value*/) {
      throw UsageError(fmt::format("--{} is not supported: {}", entry.first, entry.second));
    };
    add_text_flag(parser, "--" + entry.first, "", "", refuse)->expected(0, 1)->group("");
  }
  const auto require_interleaving = [](std::int64_t enabled) {
    if (enabled > 0) return;
    throw UsageError("--benchmark_enable_random_interleaving cannot be turned off");
  };
  parser.add_flag_function("--benchmark_enable_random_interleaving", require_interleaving)
      ->group("");
}

void refuse_flags_of_program(const CLI::App& parser, const MeasureFlags& flags) {
  if (flags.selection.suite != "lifecycle" && flags.schedule.soak > 0)
    throw UsageError("--soak needs --suite=lifecycle, or a program after --");
  for (const char* flag : kProgramFlags) {
    if (parser.count(flag) > 0) throw UsageError(fmt::format("{} needs a program after --", flag));
  }
  if (!flags.setup.kept_traces.empty() &&
      std::ranges::none_of(flags.selection.profilers, [](const std::string& state) {
        return state == "all" || is_tool_state(state);
      }))
    throw UsageError(
        "--keep-traces: only a program, nsys, ncu and the sanitizer have traces, and --profilers "
        "has none of them");
}

}  // namespace

CLI::Option* as_benchmark_flag(CLI::Option* option) {
  std::string variable = option->get_lnames().front();
  for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
  return option->envname(variable)->group("Google Benchmark's options");
}

CLI::Option* add_seconds_flag(CLI::App& parser, Text name, double least, Nanoseconds& duration,
                              Text description) {
  return add_text_flag(parser, name, "SECONDS", description, [name, least, &duration](Text text) {
    duration = static_cast<Nanoseconds>(parse_number(text, name, least, 1e6) * kSecond);
  });
}

void add_setup_flags(CLI::App& parser, runner::Setup& setup) {
  add_text_flag(parser, "--device", "N|UUID", "The GPU, by CUDA's number or its UUID (0)",
                [&](Text device) {
                  setup.device = device;
                  setup.is_device_given = true;
                });
  add_path_flag(parser, "--driver", "DIR|VERSION", "A folder that holds libcuda.so.1, or a version",
                setup.driver);
  add_path_flag(parser, "--cupti", "FILE|VERSION", "A CUPTI library, or a version", setup.cupti);
  add_path_flag(parser, "--worker", "FILE", "Another build's graphbench-worker", setup.worker);
  add_repeatable_flag(parser, "--env", "A variable for the workers; may be repeated",
                      [&](Text text) {
                        const auto [name, value] = split_assignment(text, "--env");
                        setup.environment[name] = value;
                      });
}

void add_tool_flags(CLI::App& parser, runner::Setup& setup) {
  for (const runner::Tool* tool : runner::kTools) {
    const std::string name(tool->name);
    add_text_flag(parser, "--" + name, "FILE", fmt::format("Which {} to run", tool->program),
                  [name, &setup](Text program) { setup.tools[name].program = program; });
  }
}

CLI::Option* add_ready_flag(CLI::App& parser, std::optional<Pattern>& ready) {
  return add_text_flag(
      parser, "--ready", "REGEX", "The line of a program's output that says it is ready",
      [&](Text pattern) {
        if (pattern.empty()) throw UsageError("--ready is empty");
        // The C library would take it for the letter, and a server would never be ready.
        if (pattern.find("\\d") != std::string::npos)
          throw UsageError("--ready is a POSIX expression, which has no \\d; write [0-9]");
        ready.emplace(pattern);
      });
}

void add_program_flags(CLI::App& parser, runner::Setup& setup, runner::Program& program) {
  add_path_flag(parser, "--keep-traces", "DIR",
                "Keep a program's calls, and what nsys, ncu and the sanitizer write",
                setup.kept_traces);
  add_seconds_flag(parser, "--duration", 0.001, program.duration,
                   "Stop a program that never ends after this long");
  add_text_flag(parser, "--step", "NAME",
                "The NVTX range around a program's step (found from its calls)",
                [&](Text name) { program.step_range = name; });
  add_ready_flag(parser, program.ready);
  parser.add_flag("--cold", program.is_cold, "Give each run of a program empty compilation caches");
  add_text_flag(parser, "--client", "COMMAND",
                "Run this once a server is ready, and then stop the server",
                [&](Text text) { program.client = split_command(text, "--client"); })
      ->excludes("--duration");
}

Arguments split_command(Text text, Text what) {
  try {
    Arguments words = split_words(text);
    if (words.empty()) throw UsageError("it is empty");
    return words;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", what, error.what()));
  }
}

Arguments without_variables(Arguments command, Environment& variables) {
  static const Pattern assignment("^[A-Za-z_][A-Za-z0-9_]*=");
  while (command.size() > 1 && assignment.is_in(command.front())) {
    const auto [name, value] = split_assignment(command.front(), "a command");
    variables[name] = value;
    command.erase(command.begin());
  }
  return command;
}

void add_measure_flags(CLI::App& parser, MeasureFlags& flags) {
  add_selection_flags(parser, flags.selection);
  add_replay_flags(parser, flags.setup.replay);
  add_setup_flags(parser, flags.setup);
  add_tool_flags(parser, flags.setup);
  add_schedule_flags(parser, flags.schedule);
  add_program_flags(parser, flags.setup, flags.program);
  parser.footer(
      "End with -- COMMAND... to measure a program of your own, which is run many times.");
  as_benchmark_flag(
      add_text_flag(parser, "--benchmark_time_unit", "ns|us|ms|s", "(us)", [&](Text name) {
        const auto unit = find_time_unit(name);
        if (!unit) throw UsageError("--benchmark_time_unit: '" + name + "' is not ns, us, ms or s");
        flags.unit = *unit;
      }));
  as_benchmark_flag(add_repeatable_flag(
      parser, "--benchmark_context", "Entries for the JSON context, with commas between",
      [&](Text list) { add_user_context(list, flags.user_context); }));
  add_refused_flags(parser);
}

Arguments take_command(Arguments& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return {};
  Arguments command(dashes + 1, arguments.end());
  if (command.empty()) throw UsageError("no command follows --");
  arguments.erase(dashes, arguments.end());
  return command;
}

bool parse_measure_flags(CLI::App& parser, const Arguments& arguments, MeasureFlags& flags) {
  constexpr int kLifecycleRounds = 5;
  Arguments own = arguments;
  flags.program.command = take_command(own);
  if (!parse(parser, own)) return false;
  if (!flags.commands.empty()) {
    if (!flags.program.command.empty())
      throw UsageError("give either one program after --, or a quoted command for each set-up");
    flags.program.command = split_command(flags.commands.front(), "the first command");
  }

  if (!flags.setup.replay.files.empty() &&
      (!flags.program.command.empty() || parser.count("--suite") > 0))
    throw UsageError("a recording takes the place of a suite or a program; give only one of them");
  flags.replay_facts = check_recordings(flags.setup.replay);
  const bool is_lifecycle = flags.selection.suite == "lifecycle";
  const bool has_rounds = parser.count("--benchmark_repetitions") > 0;
  runner::Schedule& schedule = flags.schedule;
  if (flags.program.command.empty()) {
    refuse_flags_of_program(parser, flags);
    if (is_lifecycle && !has_rounds) schedule.rounds = kLifecycleRounds;
    return true;
  }
  if (parser.count("--suite") > 0) throw UsageError("--suite cannot be given with a program");
  flags.program.filter = flags.selection.filter;
  if (has_rounds) return true;
  if (schedule.soak > 0) {
    schedule.rounds = 1;
  } else if (schedule.budget == 0) {
    schedule.budget = 600 * kSecond;
    schedule.least_rounds = kFewestSamples;
  }
  return true;
}

}  // namespace graphbench::cli
