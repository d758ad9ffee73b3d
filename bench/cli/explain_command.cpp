// graphbench explain FILE [--a=FLAGS --b=FLAGS]
#include <fmt/format.h>
#include "analysis/explain/explanation.h"
#include "analysis/recording/graph_choice.h"
#include "analysis/recording/recording_file.h"
#include "analysis/report/run_text.h"
#include "bench/cli/sides.h"
#include "bench/cli/verdict_flags.h"
#include "model/replay.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

/// Returns false if the user interrupts.
bool add_one_side(Measurement& measurement, const MeasureFlags& measure, const std::string& file) {
  const runner::Setup setup = runner::validated(measure.setup);
  const std::vector<protocol::Row> rows = measurement.list_rows(setup, measure.program);
  if (!rows.empty())
    measurement.add_variant(
        "", setup, measure.program, rows,
        {.path = runner::with_placeholders_filled(file, setup), .style = {measure.unit}});
  return !rows.empty();
}

/// Returns the explanation and the exit status.
std::pair<Explanation, int> explain_variants(const std::vector<runner::Variant>& sides) {
  const Run& last = sides.back().recorder.run();
  if (sides.size() == 1) {
    const Explanation costs = explain_costs(last);
    const int if_none_failed = costs.has_enough_rounds ? kExitGood : kExitCannotJudge;
    return {costs, last.count(Outcome::failed) > 0 ? kExitFailed : if_none_failed};
  }
  const Run& base = sides.front().recorder.run();
  const Comparison comparison =
      compare(base, last, {.filter = NameFilter(fmt::format("-/{}:", kWithoutAxis))});
  return {explain_regressions(base, last, comparison), exit_status(comparison.gate)};
}

int explain_command(CLI::App& parser, const Arguments& arguments) {
  MeasureFlags measure;
  SideFlags flags;
  std::string format = "text";
  add_side_flags(parser, flags);
  add_measure_flags(parser, measure);
  parser.footer("");
  // These flags are hidden from the help, but still parsed, so that they are refused with a reason.
  for (const char* flag : {"--suite", "--soak"}) parser.get_option(flag)->group("");
  for (const char* flag : kProgramFlags) parser.get_option(flag)->group("");
  parser.remove_option(parser.get_option("--replay"));
  parser.add_option("FILE", measure.setup.replay.files, "A recording")
      ->required()
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  parser.get_option("--graph")->description("Its graph (the most used)")->type_name("N");
  parser.add_option("--format", format, "(text)")->check(CLI::IsMember({"text", "json"}));
  as_benchmark_flag(parser.add_option("--benchmark_out", flags.file, "Keep the rows here"))
      ->type_name("FILE");
  measure.setup.replay.removes_features = true;
  if (!parse_measure_flags(parser, arguments, measure)) return kExitGood;
  if (measure.selection.profilers.empty()) measure.selection.profilers = {std::string(kNoProfiler)};

  const std::string& file = measure.setup.replay.files.front();
  const Recording recording = read_recording(file);
  const ExplainedGraph subject{recording_name(file), recording,
                               choose_one_graph(recording, measure.setup.replay.graphs)};
  const bool has_two_sides = parser.count("--a") + parser.count("--b") > 0;
  measure.schedule.takes_turns = has_two_sides && !flags.takes_no_turns;
  Measurement measurement(measure);
  if (has_two_sides ? add_sides(measurement, flags).empty()
                    : !add_one_side(measurement, measure, flags.file))
    return measurement.overriding_status().value_or(kExitUsage);

  runner::RoundLimit limit(measure.schedule.rounds, 0);
  measurement.run(limit);
  if (measurement.never_began()) return measurement.overriding_status().value_or(kExitUsage);
  const auto [explanation, status] = explain_variants(measurement.variants());
  print(format == "json" ? explanation_json(explanation, subject)
                         : explanation_text(explanation, subject));
  std::cerr << run_problems(measurement.variants().back().recorder.run());
  return measurement.overriding_status().value_or(status);
}

const Subcommand explain_subcommand(
    "explain", "Finds which features make a recorded graph slow, or which a regression needs.",
    explain_command);

}  // namespace
}  // namespace graphbench::cli
