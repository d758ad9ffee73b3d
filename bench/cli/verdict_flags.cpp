#include "bench/cli/verdict_flags.h"

#include "analysis/compare/comparison_output.h"
#include "bench/schedule/progress.h"
#include "support/display.h"

namespace graphbench::cli {
namespace {

std::string render(const Comparison& comparison, const VerdictFlags& flags) {
  if (flags.format == "markdown") return comparison_markdown(comparison, flags.show_all);
  if (flags.format == "json") return comparison_json(comparison);
  if (flags.format == "junit") return comparison_junit(comparison);
  if (flags.format == "csv") return comparison_csv(comparison);
  return comparison_table(comparison, flags.show_all, runner::output_width(stdout));
}

}  // namespace

void add_policy_flag(CLI::App& parser, Policy& policy) {
  add_text_flag(parser, "--policy", "FILE",
                "Thresholds, ceilings and known failures, by name pattern",
                [&](const std::string& path) { policy = Policy::read(path); });
}

void add_strict_flag(CLI::App& parser, bool& strict) {
  parser.add_flag("--strict", strict, "Exit with 3 if a row is too noisy to settle");
}

void add_filter_flag(CLI::App& parser, NameFilter& filter) {
  add_text_flag(parser, "--benchmark_filter", "REGEX", "Judge only the names that match",
                [&](const std::string& pattern) { filter = NameFilter(pattern); });
}

int exit_status(Gate gate) {
  if (gate == Gate::cannot_judge) return kExitCannotJudge;
  return gate == Gate::fail ? kExitFailed : kExitGood;
}

void add_verdict_flags(CLI::App& parser, VerdictFlags& flags) {
  parser.add_option("--format", flags.format, "(table)")
      ->check(CLI::IsMember({"table", "markdown", "json", "junit", "csv"}));
  add_policy_flag(parser, flags.options.policy);
  add_strict_flag(parser, flags.options.strict);
  parser.add_flag("--all", flags.show_all, "List every row");
}

void print_verdict_aside(Gate gate, const std::string& reason,
                         const std::vector<std::string>& warnings) {
  std::cerr << warning_lines(warnings) << gate_name(gate) << ": " << printable(reason) << '\n';
}

int report_verdict(const Comparison& comparison, const VerdictFlags& flags) {
  print(render(comparison, flags));
  if (flags.format == "csv")
    print_verdict_aside(comparison.gate, comparison.reason_with_cause(), comparison.warnings);
  return exit_status(comparison.gate);
}

}  // namespace graphbench::cli
