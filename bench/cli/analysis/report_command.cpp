// graphbench report FILE... --out=PAGE.html
#include "analysis/formats/json_text.h"
#include "analysis/formats/output_guard.h"
#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "analysis/formats/text_file.h"
#include "analysis/report/page.h"
#include "analysis/report/redaction.h"
#include "bench/cli/verdict_flags.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

struct ReportInputs {
  std::vector<report::Input> runs;
  /// The names and the texts of the files from `doctor`.
  std::vector<std::pair<std::string, std::string>> examinations;
};

/// The copy of a doctor's report that may be shared, as JSON.
std::string shareable_examination(const std::string& file, const std::string& text,
                                  report::Redactor* redactor) {
  try {
    return report::copy_of_doctor_json(text, redactor);
  } catch (const ContentError& error) {
    throw UsageError(fmt::format("{}: {}", file, error.what()));
  }
}

ReportInputs read_inputs(const Arguments& files, bool redacts) {
  ReportInputs inputs;
  report::Redactor redactor;
  std::vector<SideRuns> sides;
  for (const std::string& file : files) {
    const std::string name =
        redacts ? fmt::format("file {}", inputs.runs.size() + inputs.examinations.size() + 1)
                : file;
    std::error_code absent;
    const bool is_folder = std::filesystem::is_directory(file, absent);
    const std::string text = is_folder ? "" : read_text_file(file);
    if (is_doctor_report(text)) {
      inputs.examinations.emplace_back(
          name, shareable_examination(file, text, redacts ? &redactor : nullptr));
      continue;
    }
    sides.push_back(is_folder ? read_side(file) : SideRuns{{file}, {read_run_text(file, text)}});
    inputs.runs.push_back({name});
  }
  if (sides.size() == 2) separate_sides(sides[0], sides[1]);
  for (std::size_t index = 0; index < sides.size(); ++index) {
    Run run = pool_side(std::move(sides[index]));
    inputs.runs[index].run = redacts ? redactor.redacted(run) : std::move(run);
  }
  return inputs;
}

std::string render_report(const ReportInputs& inputs, const std::string& format,
                          const CompareOptions& options) {
  if (format == "html") {
    report::Html examinations;
    for (const auto& [name, text] : inputs.examinations)
      examinations += report::doctor_section(name, text);
    return report_page(inputs.runs, options, examinations);
  }
  if (inputs.runs.empty()) {
    if (format == "json") return inputs.examinations.front().second;
    throw UsageError("--format=medians needs a run, and this is a report of doctor's");
  }
  const Run& run = inputs.runs.front().run;
  if (format == "json") {
    Run copy = run;
    copy.context[kExportKey] = format;
    return JsonWriter({}).write(copy);
  }
  if (const std::size_t failed = run.count(Outcome::failed))
    std::cerr << "graphbench: the export leaves out " << counted(failed, "failed sample") << '\n';
  return medians_json(run);
}

int report_command(CLI::App& parser, const Arguments& arguments) {
  Arguments files;
  std::string out;
  std::string format = "html";
  bool redacts = false;
  CompareOptions options;
  parser
      .add_option("FILE", files,
                  "Google Benchmark JSON files, folders of them, or doctor's bundles")
      ->required()
      ->take_all();
  add_path_flag(parser, "--out", "FILE", "Where to write", out)->required();
  parser
      .add_option("--format", format,
                  "json: the input again, for --redact; medians: JSON for Bencher and "
                  "github-action-benchmark (html)")
      ->check(CLI::IsMember({"html", "json", "medians"}));
  parser.add_flag("--redact", redacts,
                  "Remove host and user names, UUIDs, paths and command lines");
  add_policy_flag(parser, options.policy);
  if (!parse(parser, arguments)) return kExitGood;
  if (format != "html" && files.size() > 1)
    throw UsageError(fmt::format("--format={} takes one input", format));

  const OutputFile output =
      format == "html" ? open_page(out, files) : open_output(out, FileKind::other, files);
  output.finish(render_report(read_inputs(files, redacts), format, options));
  return kExitGood;
}

const Subcommand report_subcommand(
    "report", "Writes one self-contained page. Two inputs are compared as well.", report_command);

}  // namespace
}  // namespace graphbench::cli
