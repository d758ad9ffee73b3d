// graphbench ab --a=FLAGS --b=FLAGS, or graphbench ab 'COMMAND A' 'COMMAND B'
#include <fmt/format.h>

#include "bench/cli/sides.h"
#include "bench/cli/verdict_flags.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

void add_ab_flags(CLI::App& parser, SideFlags& flags) {
  add_side_flags(parser, flags);
  add_budget_flag(parser, flags);
  as_benchmark_flag(
      parser.add_option("--benchmark_out", flags.file,
                        "NAME.json gives NAME-a.json and NAME-b.json (ab-TIME-PID.json)"))
      ->type_name("FILE");
}

int ab_command(CLI::App& parser, const Arguments& arguments) {
  SideFlags flags;
  MeasureFlags measure;
  VerdictFlags verdict;
  add_ab_flags(parser, flags);
  add_verdict_flags(parser, verdict);
  add_measure_flags(parser, measure);
  add_command_arguments(parser, measure, "Two programs, each in quotes; the first is the base");
  if (!parse_side_flags(parser, arguments, measure, flags)) return kExitGood;
  if (!measure.commands.empty() && measure.commands.size() != 2) {
    throw UsageError(fmt::format("ab takes two commands, each in quotes, and got {}",
                                 counted(measure.commands.size(), "argument")));
  }

  if (flags.file.empty()) flags.file = fmt::format("ab-{}.json", unique_name_part());
  Measurement measurement(measure);
  const std::vector<std::string> files = add_sides(measurement, flags);
  if (files.empty()) return measurement.overriding_status().value_or(kExitUsage);

  int status = kExitCannotJudge;
  if (const auto comparison = run_sides(measurement, flags.budget, verdict.options)) {
    status = report_verdict(*comparison, verdict);
    if (measurement.has_results())
      measurement.say(fmt::format("the results are in {} and {}", files[0], files[1]));
  }
  return measurement.overriding_status().value_or(status);
}

const Subcommand ab_subcommand(
    "ab",
    "Measures two set-ups or commands in interleaved rounds, and says whether b is slower than a.",
    ab_command);

}  // namespace
}  // namespace graphbench::cli
