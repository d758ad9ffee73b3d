// graphbench sweep --each=FLAGS --each=FLAGS... [--bisect]
#include "analysis/formats/output_guard.h"
#include "analysis/sweep/sweep_output.h"
#include "bench/cli/bisect_steps.h"
#include "bench/cli/sweep_setups.h"
#include "bench/cli/verdict_flags.h"
#include "bench/schedule/until_settled.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

class Sweep {
 public:
  Sweep(const MeasureFlags& measure, const SideFlags& flags, const CompareOptions& options,
        const std::vector<NamedSetup>& setups)
      : measurement(measure),
        schedule_(measure.schedule),
        budget_(flags.budget),
        options_(options),
        setups_(setups) {}

  /// Returns nothing if the user interrupts before the rounds begin.
  std::optional<sweep::Result> measure_all() {
    Context facts = interleaving_facts(schedule_.rounds, budget_);
    facts[kComparisonsKey] = std::to_string(setups_.size() - 1);
    for (const NamedSetup& setup : setups_) {
      if (!add_interleaved(measurement, setup, facts)) return std::nullopt;
    }
    const std::vector<runner::Variant>& variants = measurement.variants();
    const auto judge = [&] {
      std::vector<sweep::SetupResult> results = unjudged();
      for (std::size_t index = 0; index < results.size(); ++index)
        results[index].run = variants[index].recorder.run();
      return sweep::judge_sweep(std::move(results), options_);
    };
    runner::UntilSettled limit({schedule_.rounds, schedule_.soak}, budget_, [&] {
      return rows_to_repeat(judge(),
                            [&](std::size_t index) { return variants[index].given_up.empty(); });
    });
    measurement.run(limit);
    return judge();
  }

  std::optional<sweep::Result> bisect() {
    std::optional<Nanoseconds> deadline;
    const auto has_time = [&] {
      if (!deadline) deadline = monotonic_now() + std::max(budget_, schedule_.budget);
      return monotonic_now() < *deadline;
    };
    BisectSteps steps(measurement, setups_);
    std::optional<sweep::Result> result;
    measurement.run_steps([&](runner::Scheduler& scheduler) {
      result = sweep::bisect(unjudged(), {options_, schedule_.rounds, has_time},
                             [&](const auto& trials) { return steps.run(scheduler, trials); });
    });
    for (std::size_t index = 0; result && index < setups_.size(); ++index) {
      if (!steps.has_file(index)) result->setups[index].file.clear();
    }
    return result;
  }

  Measurement measurement;

 private:
  [[nodiscard]] std::vector<sweep::SetupResult> unjudged() const {
    std::vector<sweep::SetupResult> results;
    results.reserve(setups_.size());
    for (const NamedSetup& setup : setups_) results.push_back({setup.flags, setup.file});
    return results;
  }

  const runner::Schedule& schedule_;
  Nanoseconds budget_;
  const CompareOptions& options_;
  const std::vector<NamedSetup>& setups_;
};

/// Replaces each command by its identity, for a page, Markdown or JUnit.
sweep::Result without_commands(const sweep::Result& result, const std::vector<NamedSetup>& setups) {
  std::map<std::string, std::string> names;
  for (const NamedSetup& each : setups) {
    if (!each.published_flags.empty()) names.emplace(each.flags, each.published_flags);
  }
  return sweep::renamed(result, names);
}

void print_sweep(const sweep::Result& result, const sweep::Result& published,
                 const VerdictFlags& flags) {
  if (flags.format == "table")
    print(sweep_table(result, flags.show_all, runner::output_width(stdout)));
  if (flags.format == "markdown") print(sweep_markdown(published));
  if (flags.format == "json") print(sweep_json(result));
  if (flags.format == "junit") print(sweep_junit(published));
  if (flags.format != "csv") return;
  print(sweep_csv(result));
  print_verdict_aside(result.gate, result.reason, result.warnings);
}

void add_sweep_flags(CLI::App& parser, SweepLists& lists, SideFlags& flags) {
  parser
      .add_option("--each", lists.each,
                  "A set-up: any of --driver, --cupti, --env, --device, --worker. Repeat it; the "
                  "first is the base")
      ->type_name("FLAGS")
      ->allow_extra_args(false)
      ->take_all();
  parser.add_flag("--bisect", lists.bisects, "Search for the first set-up that differs");
  add_turns_flag(parser, flags);
  add_budget_flag(parser, flags);
  as_benchmark_flag(add_path_flag(parser, "--benchmark_out", "FILE|DIR/",
                                  "Where the files and the page go (sweep-TIME/)", flags.file));
}

int sweep_command(CLI::App& parser, const Arguments& arguments) {
  SweepLists lists;
  SideFlags flags{.file = fmt::format("sweep-{}/", unique_name_part())};
  MeasureFlags measure;
  VerdictFlags verdict;
  add_sweep_flags(parser, lists, flags);
  add_verdict_flags(parser, verdict);
  add_measure_flags(parser, measure);
  add_command_arguments(parser, measure, "Programs, each in quotes; the first is the base");
  parser.get_option("--driver")->description("Folders and versions, such as system,590,595");
  parser.get_option("--cupti")->description("Libraries, versions and ranges, such as 12.0..12.9");
  if (!parse_side_flags(parser, arguments, measure, flags)) return kExitGood;
  if (lists.bisects && measure.schedule.soak > 0)
    throw UsageError(
        "--soak cannot be given with --bisect, which decides how long to try a set-up");
  measure.schedule.passes_over_unloadable = true;

  std::vector<NamedSetup> setups = list_setups(lists, measure);
  const std::string page_file = name_files(flags.file, setups);
  Arguments inputs;
  for (const NamedSetup& each : setups)
    std::ranges::copy(files_named_by(each.program.command), std::back_inserter(inputs));
  const OutputFile page = open_page(page_file, inputs);
  Sweep run(measure, flags, verdict.options, setups);
  const std::optional<sweep::Result> result = lists.bisects ? run.bisect() : run.measure_all();
  Measurement& measurement = run.measurement;
  if (!result || measurement.never_began())
    return measurement.overriding_status().value_or(kExitUsage);

  const sweep::Result published = without_commands(*result, setups);
  print_sweep(*result, published, verdict);
  if (measurement.has_results() || !OutputFile::would_replace_content(page_file)) {
    page.finish(sweep_page(published));
    measurement.say(
        fmt::format("the page is {}, and each set-up's results are beside it", page_file));
  }
  if (lists.bisects && measurement.was_aborted_by(runner::Abort::Kind::interrupted)) {
    measurement.say(fmt::format("to resume, repeat the command with --benchmark_out={}",
                                shell_quoted(flags.file)));
  }
  return measurement.overriding_status().value_or(exit_status(result->gate));
}

const Subcommand sweep_subcommand(
    "sweep", "Measures a series of set-ups, such as versions, and names the first bad one.",
    sweep_command);

}  // namespace
}  // namespace graphbench::cli
