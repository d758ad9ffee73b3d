// graphbench compare BASE NEW
#include "analysis/compare/settling_command.h"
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

  SideRuns base_runs = read_side(base);
  SideRuns new_runs = read_side(next);
  separate_sides(base_runs, new_runs);
  const Run before = pool_side(std::move(base_runs));
  const Run after = pool_side(std::move(new_runs));
  Comparison comparison = compare(before, after, flags.options);
  comparison.command = settling_command(before, after, comparison, base);
  return report_verdict(comparison, flags);
}

const Subcommand compare_subcommand(
    "compare",
    "Says whether NEW is slower than BASE. Exits with 0 if not, 1 if so, 3 if it cannot judge.",
    compare_command);

}  // namespace
}  // namespace graphbench::cli
