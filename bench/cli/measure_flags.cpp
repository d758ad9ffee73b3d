#include "bench/cli/measure_flags.h"

#include <fmt/format.h>

#include <charconv>

#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

using Text = const std::string&;

CLI::Option* add_repeatable_flag(CLI::App& parser, Text name, Text description,
                                 const std::function<void(Text)>& take) {
  const auto take_all = [take](const Arguments& values) { std::ranges::for_each(values, take); };
  return parser.add_option_function<Arguments>(name, take_all, description)
      ->type_name("KEY=VALUE")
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
    if (key.starts_with("graphbench_")) {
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
  add_text_flag(parser, "--soak", "DURATION", "Repeat the lifecycle suite for 90s, 30m, 8h...",
                [&](Text seconds) {
                  schedule.soak = static_cast<Nanoseconds>(
                      parse_number(seconds, "--soak", 0.001, 3.6e9) * kSecond);
                })
      ->transform(
          CLI::AsNumberWithUnit(std::map<std::string, double>{{"s", 1}, {"m", 60}, {"h", 3600}})
              .description(""))
      // CLI11 would take a unit alone, as in "${UNSET}h", for one of that unit.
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
  parser.add_option("--device", setup.device, "The GPU, by CUDA's number or its UUID (0)")
      ->type_name("N|UUID");
  add_path_flag(parser, "--driver", "DIR", "A folder that holds libcuda.so.1", setup.driver);
  add_path_flag(parser, "--cupti", "FILE", "A CUPTI library", setup.cupti);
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

void add_measure_flags(CLI::App& parser, MeasureFlags& flags) {
  add_selection_flags(parser, flags.selection);
  add_setup_flags(parser, flags.setup);
  add_tool_flags(parser, flags.setup);
  add_schedule_flags(parser, flags.schedule);
  add_path_flag(parser, "--keep-traces", "DIR", "Keep what nsys, ncu and the sanitizer write",
                flags.setup.kept_traces);
  parser.final_callback([&] {
    constexpr int kLifecycleRounds = 5;
    const bool is_lifecycle = flags.selection.suite == "lifecycle";
    if (!is_lifecycle && flags.schedule.soak > 0)
      throw UsageError("--soak needs --suite=lifecycle");
    if (is_lifecycle && parser.count("--benchmark_repetitions") == 0)
      flags.schedule.rounds = kLifecycleRounds;
  });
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

}  // namespace graphbench::cli
