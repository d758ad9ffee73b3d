#pragma once

#include "analysis/compare/comparison.h"
#include "bench/cli/parsing.h"

/// What the commands that give a verdict have in common.
namespace graphbench::cli {

struct VerdictFlags {
  CompareOptions options;
  std::string format = "table";
  bool show_all = false;
};

void add_policy_flag(CLI::App& parser, Policy& policy);
void add_strict_flag(CLI::App& parser, bool& strict);
void add_filter_flag(CLI::App& parser, NameFilter& filter);
int exit_status(Gate gate);

/// --format, --policy, --strict and --all.
void add_verdict_flags(CLI::App& parser, VerdictFlags& flags);

/// Prints the verdict to stderr, for a format that has no place for it.
void print_verdict_aside(Gate gate, const std::string& reason,
                         const std::vector<std::string>& warnings);

/// Prints the comparison, and returns its exit status.
int report_verdict(const Comparison& comparison, const VerdictFlags& flags);

}  // namespace graphbench::cli
