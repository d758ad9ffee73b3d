#include "bench/cli/sides.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include "analysis/report/run_text.h"
#include "bench/schedule/until_settled.h"
#include "support/credentials.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/shell_words.h"

namespace graphbench::cli {

std::string unique_name_part() {
  return fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::gmtime(std::time(nullptr)), getpid());
}

void NamedSetup::set_command(const std::string& text) {
  program.command = without_variables(split_command(text, "a command"), setup.environment);
}

void add_command_arguments(CLI::App& parser, MeasureFlags& flags, const std::string& description) {
  parser.add_option("COMMAND", flags.commands, description)->take_all();
}

void add_side_flags(CLI::App& parser, SideFlags& flags) {
  parser
      .add_option("--a", flags.sides[0],
                  "The base: any of --driver, --cupti, --env, --device, --worker")
      ->type_name("FLAGS");
  parser.add_option("--b", flags.sides[1], "The set-up to judge, likewise")->type_name("FLAGS");
  add_turns_flag(parser, flags);
}

void add_turns_flag(CLI::App& parser, SideFlags& flags) {
  parser.add_flag("--no-turns", flags.takes_no_turns, "Never have two set-ups on the GPU at once");
}

void add_budget_flag(CLI::App& parser, SideFlags& flags) {
  flags.budget = 60 * kSecond;
  add_seconds_flag(parser, "--budget", 0, flags.budget,
                   "Time for extra rounds on unsettled rows (60), or for all of a program's (600)");
}

bool parse_side_flags(CLI::App& parser, const Arguments& arguments, MeasureFlags& measure,
                      const SideFlags& flags) {
  if (!parse_measure_flags(parser, arguments, measure)) return false;
  measure.schedule.takes_turns = !flags.takes_no_turns;
  if (measure.program.command.empty()) return true;
  // A program runs with no profiler by default. Each state would multiply the time, and the
  // question is about the set-ups.
  if (measure.selection.profilers.empty()) measure.selection.profilers = {std::string(kNoProfiler)};
  if (measure.schedule.budget > 0 && parser.count("--budget") > 0)
    measure.schedule.budget = std::max<Nanoseconds>(flags.budget, 1);
  return true;
}

runner::Setup with_own_flags(runner::Setup setup, const std::string& flags,
                             const std::string& name) {
  try {
    const auto parser = make_parser("graphbench ab", "");
    parser->set_help_flag();
    add_setup_flags(*parser, setup);
    add_tool_flags(*parser, setup);
    parse(*parser, split_words(flags));
    return runner::validated(setup);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", name, error.what()));
  }
}

std::string setup_file(const std::string& given, const std::string& part) {
  if (given.empty()) return "";
  std::filesystem::path path = given;
  if (std::filesystem::is_directory(path)) return path / (part + ".json");
  return path.replace_filename(
      fmt::format("{}-{}{}", path.stem().string(), part, path.extension().string()));
}

Context interleaving_facts(int rounds, Nanoseconds budget) {
  Context facts = {
      {kInterleavedKey, fmt::format("{}-{:08x}", unique_name_part(), std::random_device()())}};
  if (budget > 0) facts[kFirstLookKey] = std::to_string(rounds);
  return facts;
}

bool add_interleaved(Measurement& measurement, const NamedSetup& named, const Context& facts) {
  std::vector<protocol::Row> rows = measurement.list_rows(named.setup, named.program);
  if (rows.empty()) return false;
  // The first start is left out, because only one of the set-ups could have it.
  std::erase_if(rows,
                [](const auto& row) { return row.isolation == protocol::Isolation::first_start; });
  if (rows.empty()) throw UsageError("cannot compare Init/FirstStart: a run has only one");
  measurement.add_variant(named.label, named.setup, named.program, rows,
                          {.path = named.file, .style = {measurement.flags().unit}});
  measurement.variants().back().recorder.add_facts(facts);
  return true;
}

std::vector<std::string> add_sides(Measurement& measurement, const SideFlags& flags) {
  const MeasureFlags& measure = measurement.flags();
  const Context facts = interleaving_facts(measure.schedule.rounds, flags.budget);
  std::vector<std::string> files;
  for (const std::string side : {"a", "b"}) {
    const std::string& own = flags.sides.at(files.size());
    const runner::Setup setup = with_own_flags(measure.setup, own, "--" + side);
    files.push_back(setup_file(runner::with_placeholders_filled(flags.file, setup), side));
    const std::string shown = Credentials().masked_line(own);
    NamedSetup named{shown, "side " + side + ": ", setup, measure.program, files.back()};
    if (!measure.commands.empty()) named.set_command(measure.commands.at(files.size() - 1));
    if (!add_interleaved(measurement, named, facts)) return {};
  }
  return files;
}

std::optional<Comparison> run_sides(Measurement& measurement, Nanoseconds budget,
                                    const CompareOptions& options) {
  const std::vector<runner::Variant>& sides = measurement.variants();
  const runner::Schedule& schedule = measurement.flags().schedule;
  const auto compare_sides = [&] {
    return compare(sides[0].recorder.run(), sides[1].recorder.run(), options);
  };
  // More rounds of one side cannot settle a row that the other side no longer measures.
  runner::UntilSettled limit({schedule.rounds, schedule.soak}, budget, [&] {
    const bool are_both_measured = sides[0].given_up.empty() && sides[1].given_up.empty();
    return rows_to_repeat(are_both_measured ? compare_sides() : Comparison());
  });
  measurement.run(limit);
  for (const runner::Variant& side : sides) {
    const std::string output = output_of_failure(side.recorder.run());
    if (!output.empty() && side.recorder.run().context.contains(kCommandKey))
      std::cerr << printable(side.label) << "the program failed" << output;
  }
  return measurement.never_began() ? std::nullopt : std::optional(compare_sides());
}

}  // namespace graphbench::cli
