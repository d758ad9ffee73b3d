// graphbench ab --a=FLAGS --b=FLAGS
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "bench/cli/measurement.h"
#include "bench/cli/verdict_flags.h"
#include "bench/schedule/until_settled.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

struct AbFlags {
  std::array<std::string, 2> sides;
  std::string file;
  Nanoseconds budget = 60 * kSecond;
  bool takes_no_turns = false;
};

constexpr std::array<const char*, 2> kSideNames = {"a", "b"};

/// A side's own flags, on top of the ones given for both.
runner::Setup side_setup(runner::Setup setup, const std::string& flags, const std::string& side) {
  try {
    const auto parser = make_parser("graphbench ab", "");
    parser->set_help_flag();
    add_setup_flags(*parser, setup);
    add_tool_flags(*parser, setup);
    parse(*parser, split_words(flags));
    return runner::validated(setup);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", side, error.what()));
  }
}

/// "x.json" gives "x-a.json". With no name given, the time keeps earlier results safe.
std::string side_file(const std::string& given, const std::string& time, const std::string& side) {
  if (given.empty()) return fmt::format("ab-{}-{}.json", time, side);
  std::filesystem::path path = given;
  if (std::filesystem::is_directory(path)) return path / (side + ".json");
  return path.replace_filename(
      fmt::format("{}-{}{}", path.stem().string(), side, path.extension().string()));
}

void add_ab_flags(CLI::App& parser, AbFlags& flags) {
  parser
      .add_option("--a", flags.sides[0],
                  "The base: any of --driver, --cupti, --env, --device, --worker")
      ->type_name("FLAGS");
  parser.add_option("--b", flags.sides[1], "The set-up to judge, likewise")->type_name("FLAGS");
  add_seconds_flag(parser, "--budget", 0, flags.budget,
                   "Time for extra rounds on unsettled rows (60), or for all of a program's (600)");
  parser.add_flag("--no-turns", flags.takes_no_turns, "Never have both sides on the GPU at once");
  as_benchmark_flag(parser.add_option("--benchmark_out", flags.file,
                                      "NAME.json gives NAME-a.json and NAME-b.json (ab-TIME.json)"))
      ->type_name("FILE");
}

/// Returns the files that the sides will write; none if the user interrupts.
std::vector<std::string> add_sides(Measurement& measurement, const MeasureFlags& measure,
                                   const AbFlags& flags) {
  const std::string time = fmt::format("{:%Y%m%d-%H%M%S}", fmt::gmtime(std::time(nullptr)));
  Context facts = {{kInterleavedKey, fmt::format("{}-{:08x}", time, std::random_device()())}};
  if (flags.budget > 0) facts[kFirstLookKey] = std::to_string(measure.schedule.rounds);

  std::vector<std::string> files;
  for (std::size_t index = 0; index < kSideNames.size(); ++index) {
    const std::string side = kSideNames.at(index);
    const runner::Setup setup = side_setup(measure.setup, flags.sides.at(index), side);
    std::vector<protocol::Row> rows = measurement.list_rows(setup);
    if (rows.empty()) return {};
    // Only one side could have it.
    std::erase_if(
        rows, [](const auto& row) { return row.isolation == protocol::Isolation::first_start; });
    if (rows.empty()) throw UsageError("ab cannot compare Init/FirstStart: a run has only one");

    files.push_back(side_file(runner::with_placeholders_filled(flags.file, setup), time, side));
    measurement.add_variant(fmt::format("side {}: ", side), setup, rows,
                            {.path = files.back(), .style = {measure.unit}});
    measurement.variants().back().recorder.add_facts(facts);
  }
  return files;
}

int ab_command(CLI::App& parser, const Arguments& arguments) {
  AbFlags flags;
  MeasureFlags measure;
  VerdictFlags verdict;
  add_ab_flags(parser, flags);
  add_verdict_flags(parser, verdict);
  add_measure_flags(parser, measure);
  if (!parse_measure_flags(parser, arguments, measure)) return kExitGood;
  if (!measure.program.command.empty()) {
    // Two sides take twice the time, and the question is about the set-ups.
    if (measure.selection.profilers.empty())
      measure.selection.profilers = {std::string(kNoProfiler)};
    if (measure.schedule.budget > 0 && parser.count("--budget") > 0)
      measure.schedule.budget = std::max<Nanoseconds>(flags.budget, 1);
  }

  measure.schedule.takes_turns = !flags.takes_no_turns;
  Measurement measurement(measure);
  const std::vector<std::string> files = add_sides(measurement, measure, flags);
  if (files.empty()) return measurement.overriding_status().value_or(kExitUsage);

  const std::vector<runner::Variant>& sides = measurement.variants();
  const auto compare_sides = [&] {
    return compare(sides[0].recorder.run(), sides[1].recorder.run(), verdict.options);
  };
  // More rounds of one side cannot settle a row that the other side no longer measures.
  runner::UntilSettled limit({measure.schedule.rounds, measure.schedule.soak}, flags.budget, [&] {
    const bool are_both_measured = sides[0].given_up.empty() && sides[1].given_up.empty();
    return rows_to_repeat(are_both_measured ? compare_sides() : Comparison());
  });
  measurement.run(limit);
  int status = kExitCannotJudge;
  if (!measurement.never_began()) {
    status = report_verdict(compare_sides(), verdict);
    measurement.say(fmt::format("the results are in {} and {}", files[0], files[1]));
  }
  return measurement.overriding_status().value_or(status);
}

const Subcommand ab_subcommand(
    "ab", "Measures two set-ups in interleaved rounds, and says whether b is slower than a.",
    ab_command);

}  // namespace
}  // namespace graphbench::cli
