// graphbench compare BASE NEW
#include "analysis/formats/run_reader.h"
#include "bench/cli/verdict_flags.h"

namespace graphbench::cli {
namespace {

int compare_command(CLI::App& parser, const Arguments& arguments) {
  VerdictFlags flags;
  std::string base;
  std::string next;
  parser.add_option("BASE", base, "A Google Benchmark JSON file, or a folder of them")->required();
  parser.add_option("NEW", next, "Likewise")->required();
  add_filter_flag(parser, flags.options.filter);
  add_verdict_flags(parser, flags);
  if (!parse(parser, arguments)) return kExitGood;

  const Run base_run = read_runs(base);
  const Run new_run = read_runs(next);
  return report_verdict(compare(base_run, new_run, flags.options), flags);
}

const Subcommand compare_subcommand(
    "compare",
    "Says whether NEW is slower than BASE. Exits with 0 if not, 1 if so, 3 if it cannot judge.",
    compare_command);

}  // namespace
}  // namespace graphbench::cli
