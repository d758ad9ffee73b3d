// graphbench ab --a=FLAGS --b=FLAGS
#include <fmt/format.h>

#include "bench/cli/sides.h"
#include "bench/cli/verdict_flags.h"
#include "bench/schedule/until_settled.h"

namespace graphbench::cli {
namespace {

void add_ab_flags(CLI::App& parser, SideFlags& flags) {
  add_side_flags(parser, flags);
  add_budget_flag(parser, flags);
  as_benchmark_flag(parser.add_option("--benchmark_out", flags.file,
                                      "NAME.json gives NAME-a.json and NAME-b.json (ab-TIME.json)"))
      ->type_name("FILE");
}

int ab_command(CLI::App& parser, const Arguments& arguments) {
  SideFlags flags;
  MeasureFlags measure;
  VerdictFlags verdict;
  add_ab_flags(parser, flags);
  add_verdict_flags(parser, verdict);
  add_measure_flags(parser, measure);
  if (!parse_side_flags(parser, arguments, measure, flags)) return kExitGood;

  if (flags.file.empty()) flags.file = fmt::format("ab-{}.json", unique_name_part());
  Measurement measurement(measure);
  const std::vector<std::string> files = add_sides(measurement, flags);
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
    if (measurement.has_results())
      measurement.say(fmt::format("the results are in {} and {}", files[0], files[1]));
  }
  return measurement.overriding_status().value_or(status);
}

const Subcommand ab_subcommand(
    "ab", "Measures two set-ups in interleaved rounds, and says whether b is slower than a.",
    ab_command);

}  // namespace
}  // namespace graphbench::cli
