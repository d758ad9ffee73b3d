// graphbench report FILE... --out=PAGE.html
#include "analysis/formats/run_reader.h"
#include "analysis/formats/run_writers.h"
#include "analysis/formats/text_file.h"
#include "analysis/report/page.h"
#include "bench/cli/verdict_flags.h"
#include "support/errors.h"
#include "support/output_file.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

int report_command(CLI::App& parser, const Arguments& arguments) {
  Arguments files;
  std::string out;
  std::string format = "html";
  CompareOptions options;
  parser
      .add_option("FILE", files,
                  "Google Benchmark JSON files, folders of them, or doctor's bundles")
      ->required()
      ->take_all();
  add_path_flag(parser, "--out", "FILE", "Where to write", out)->required();
  parser
      .add_option("--format", format,
                  "medians: JSON for Bencher and github-action-benchmark (html)")
      ->check(CLI::IsMember({"html", "medians"}));
  add_policy_flag(parser, options.policy);
  if (!parse(parser, arguments)) return kExitGood;
  if (format == "medians" && files.size() > 1) throw UsageError("--format=medians takes one input");

  const OutputFile page(out);
  std::vector<report::Input> inputs;
  report::Html examinations;
  for (const std::string& file : files) {
    refuse_to_replace(file, out);
    if (std::error_code absent; std::filesystem::is_directory(file, absent)) {
      inputs.push_back({file, read_runs(file)});
    } else if (const std::string text = read_text_file(file);
               format == "html" && is_doctor_report(text)) {
      examinations += report::doctor_section(file, text);
    } else {
      inputs.push_back({file, as_side(read_run_text(file, text))});
    }
  }
  if (format == "html") {
    page.finish(report_page(inputs, options, examinations));
    return kExitGood;
  }
  const Run& run = inputs.front().run;
  page.finish(medians_json(run));
  if (const std::size_t failed = run.count(Outcome::failed)) {
    std::cerr << "graphbench: the export leaves out " << counted(failed, "failed sample") << '\n';
  }
  return kExitGood;
}

const Subcommand report_subcommand(
    "report", "Writes one self-contained page. Two inputs are compared as well.", report_command);

}  // namespace
}  // namespace graphbench::cli
