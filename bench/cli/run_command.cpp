// graphbench [flags]: runs the suite.
#include "bench/cli/run_command.h"

#include <fmt/format.h>
#include <unistd.h>

#include "analysis/report/run_text.h"
#include "bench/cli/sides.h"
#include "bench/schedule/until_settled.h"
#include "support/errors.h"
#include "support/version.h"

namespace graphbench::cli {
namespace {

using runner::Format;

struct OutputFlags {
  bool list_only = false;
  bool is_brief = false;
  std::string display_format = "console";
  std::string file;
  std::string file_format = "json";
  bool report_aggregates_only = false;
  bool display_aggregates_only = false;
  std::string colour = "auto";
};

const std::map<std::string, Format>& formats() {
  static const std::map<std::string, Format> by_name = {
      {"console", Format::console}, {"json", Format::json}, {"csv", Format::csv}};
  return by_name;
}

void add_output_flags(CLI::App& parser, OutputFlags& flags) {
  const auto add_text = [&](const char* name, std::string& value, const char* description) {
    return as_benchmark_flag(parser.add_option(name, value, description));
  };
  const auto add_switch = [&](const char* name, bool& value, const char* description) {
    as_benchmark_flag(parser.add_flag(name, value, description))->take_last();
  };
  add_switch("--benchmark_list_tests", flags.list_only, "List the selected names; needs no GPU");
  add_text("--benchmark_out", flags.file, "Keep the results here; may hold {host} and {device}")
      ->type_name("FILE");
  add_text("--benchmark_out_format", flags.file_format, "(json)")->check(CLI::IsMember(formats()));
  add_text("--benchmark_format", flags.display_format, "(console)")
      ->check(CLI::IsMember(formats()));
  add_switch("--benchmark_display_aggregates_only", flags.display_aggregates_only,
             "Print no single repetitions, except failed ones");
  add_switch("--benchmark_report_aggregates_only", flags.report_aggregates_only,
             "The same, in the file too; compare needs the repetitions");
  parser
      .add_flag("--brief", flags.is_brief,
                "Print one screen, as on a terminal, in place of every row")
      ->excludes("--benchmark_format");
  add_text("--benchmark_color", flags.colour, "(auto)")
      ->check(CLI::IsMember({"auto", "true", "yes", "1", "false", "no", "0"}));
}

bool wants_colour(const std::string& choice) {
  if (choice != "auto") return choice == "true" || choice == "yes" || choice == "1";
  return runner::is_capable_terminal(stdout) && !environment_variable("NO_COLOR");
}

/// Adds the rows that share a process with these. If a row ran with fewer rows before it, it would
/// not be measured as it was in the base.
std::set<std::string> with_their_processes(std::set<std::string> names,
                                           const std::vector<protocol::Row>& rows) {
  for (const runner::Job& job : runner::make_jobs(rows)) {
    if (std::ranges::none_of(job.rows,
                             [&](const protocol::Row& row) { return names.contains(row.name); }))
      continue;
    for (const protocol::Row& row : job.rows) names.insert(row.name);
  }
  return names;
}

/// Chooses the short form on a terminal. That form shows few rows, so the results also go to a file
/// with a default name.
void settle_brief_form(const CLI::App& parser, OutputFlags& output) {
  output.is_brief |= isatty(STDOUT_FILENO) == 1 && parser.count("--benchmark_format") == 0;
  if (output.is_brief && parser.count("--benchmark_out") == 0 && access(".", W_OK) == 0)
    output.file = fmt::format("graphbench-{}.{}", unique_name_part(), output.file_format);
}

void display(const Run& run, const OutputFlags& output, TimeUnit unit) {
  if (output.is_brief) return print(run_brief(run, output.file, runner::output_width(stdout)));
  const Format format = formats().at(output.display_format);
  const RowStyle style{unit, output.display_aggregates_only || output.report_aggregates_only};
  print(runner::render_run(run, format, style, wants_colour(output.colour)));
  if (format != Format::console) std::cerr << run_problems(run);
}

}  // namespace

int run_command(CLI::App& parser, const Arguments& arguments, const CheckHooks& check) {
  MeasureFlags flags;
  OutputFlags output;

  parser.set_version_flag("--version", fmt::format("graphbench {} ({})", version(), commit()));

  add_measure_flags(parser, flags);
  add_output_flags(parser, output);
  add_seconds_flag(parser, "--budget", 0.001, flags.schedule.budget,
                   "Begin no round of a program that would end after this (600)");
  if (!parse_measure_flags(parser, arguments, flags)) return kExitGood;
  if (flags.program.command.empty() && flags.schedule.budget > 0)
    throw UsageError("--budget needs a program after --");

  const runner::Setup setup = runner::validated(flags.setup);
  settle_brief_form(parser, output);
  output.file = runner::with_placeholders_filled(output.file, setup);
  Measurement measurement(flags);
  const std::vector<protocol::Row> rows = measurement.list_rows(setup, flags.program);
  if (output.list_only || rows.empty()) {
    for (const protocol::Row& row : rows) print(row.name + "\n");
    return measurement.overriding_status().value_or(kExitGood);
  }

  measurement.add_variant(
      "", setup, flags.program, rows,
      {output.file, formats().at(output.file_format), {flags.unit, output.report_aggregates_only}});
  runner::Recorder& recorder = measurement.variants().front().recorder;
  const Run& run = recorder.run();
  if (check.describe) recorder.add_facts(check.describe(run));
  if (check.budget > 0)
    recorder.add_facts({{kFirstLookKey, std::to_string(flags.schedule.rounds)}});
  runner::UntilSettled limit({flags.schedule.rounds, flags.schedule.soak}, check.budget,
                             [&] { return with_their_processes(check.find_open_rows(run), rows); });
  measurement.run(limit);
  if (measurement.never_began() && parser.count("--benchmark_out") == 0 && !output.file.empty())
    std::filesystem::remove(output.file);
  if (recorder.file() != nullptr && recorder.file()->is_held()) output.file.clear();
  if (!measurement.never_began()) display(run, output, flags.unit);

  const bool left_a_worker = measurement.was_aborted_by(runner::Abort::Kind::unkillable);
  const bool failed = run.count(Outcome::failed) > 0 || left_a_worker;
  return measurement.overriding_status().value_or(failed ? kExitFailed : kExitGood);
}

}  // namespace graphbench::cli
