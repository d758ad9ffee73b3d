// graphbench ci check|accept, which is what graphbench-ci runs.
#include <fmt/format.h>

#include "analysis/ci/baselines.h"
#include "analysis/ci/check_folder.h"
#include "analysis/formats/run_reader.h"
#include "bench/cli/measure_flags.h"
#include "bench/cli/run_command.h"
#include "bench/cli/verdict_flags.h"
#include "support/display.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

struct CiFlags {
  std::string action;
  std::string baselines = "graphbench-baselines";
  std::string out = "graphbench-out";
  std::string key = "uuid";
  std::string policy;
  Nanoseconds budget = 60 * kSecond;
  VerdictFlags verdict;
  ci::Baselines::Acceptance acceptance;
  Arguments of_the_run;
};

void add_ci_flags(CLI::App& parser, CiFlags& flags) {
  parser
      .add_option("ACTION", flags.action,
                  "check: measure, and compare with the baseline; accept: make the last check's "
                  "run the baseline")
      ->required()
      ->check(CLI::IsMember({"check", "accept"}));
  add_path_flag(parser, "--baselines", "DIR", "Where baselines are kept (graphbench-baselines)",
                flags.baselines);
  add_path_flag(parser, "--out", "DIR", "Where a check writes its files (graphbench-out)",
                flags.out);
  parser.add_option("--key", flags.key, "One baseline for each GPU, or for each model (uuid)")
      ->check(CLI::IsMember({"uuid", "model"}));
  // Read later, so that a mistake in it leaves no earlier check's verdict behind.
  add_path_flag(parser, "--policy", "FILE", "As for graphbench compare", flags.policy);
  add_strict_flag(parser, flags.verdict.options.strict);
  add_seconds_flag(parser, "--budget", 0, flags.budget,
                   "Time for extra rounds on unsettled rows (60)");
  parser.add_flag("--force", flags.acceptance.allows_failures, "Accept a run that has failures");
  parser.add_flag("--add", flags.acceptance.adds, "Accept a run beside those in the baseline");
  parser.footer(
      "Flags after -- go to the run of a check, and a second -- begins a program to measure.");
}

class Check {
 public:
  Check(const CiFlags& flags, const ci::Baselines& baselines, const ci::CheckFolder& folder)
      : flags_(flags), baselines_(baselines), folder_(folder) {}

  int run() {
    // Whether a failure is news is for the comparison to say.
    const int status = measure();
    if (status > kExitFailed)
      return end_without_comparison(
          status, fmt::format("The run ended with status {}. See the job's log.", status));
    const Run run = read_run_file(folder_.run_file());
    if (!baseline_) baseline_ = baselines_.find(run);
    folder_.write_reports(run, baseline_, flags_.verdict.options);
    if (!baseline_ && status == kExitFailed)
      return end_without_comparison(status,
                                    "The run has failures, and no baseline. See the job's log.");
    if (!baseline_) {
      return end_without_comparison(
          kExitCannotJudge,
          "There is no baseline for this GPU. To make this run the baseline: graphbench-ci accept");
    }
    const Comparison comparison = compare(*baseline_, run, flags_.verdict.options);
    const int verdict = report_verdict(comparison, flags_.verdict);
    folder_.write_verdict(comparison);
    return verdict;
  }

  [[nodiscard]] int end_without_comparison(int status, const std::string& why) const {
    std::cerr << "graphbench-ci: " << printable(why) << '\n';
    folder_.write_no_comparison(why);
    return status;
  }

 private:
  int measure() {
    Arguments arguments = {"--benchmark_display_aggregates_only"};
    arguments.insert(arguments.end(), flags_.of_the_run.begin(), flags_.of_the_run.end());
    arguments.insert(
        std::ranges::find(arguments, "--"),
        {"--benchmark_out=" + folder_.run_file().string(), "--benchmark_out_format=json"});
    return run_command(*make_parser("graphbench", ""), arguments,
                       {flags_.budget, [this](const Run& run) { return find_open_rows(run); }});
  }

  std::set<std::string> find_open_rows(const Run& run) {
    try {
      if (!baseline_) baseline_ = baselines_.find(run);
    } catch (const std::runtime_error&) {
      return {};  // run() meets the error again, once the results are safe
    }
    return baseline_ ? rows_to_repeat(compare(*baseline_, run, flags_.verdict.options))
                     : std::set<std::string>();
  }

  const CiFlags& flags_;
  const ci::Baselines& baselines_;
  const ci::CheckFolder& folder_;
  std::optional<Run> baseline_;
};

int ci_command(CLI::App& parser, const Arguments& arguments) {
  CiFlags flags;
  add_ci_flags(parser, flags);
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes != arguments.end()) flags.of_the_run.assign(dashes + 1, arguments.end());
  if (!parse(parser, {arguments.begin(), dashes})) return kExitGood;
  if (flags.action == "accept" && !flags.of_the_run.empty())
    throw UsageError("accept takes no flags of a run");

  const ci::Baselines baselines(flags.baselines, flags.key == "uuid" ? kGpuUuidKey : kGpuNameKey);

  if (flags.action == "accept") {
    print(fmt::format("graphbench-ci: {}\n",
                      printable(baselines.accept(std::filesystem::path(flags.out) / ci::kRunFile,
                                                 flags.acceptance))));
    return kExitGood;
  }
  const ci::CheckFolder folder(flags.out);
  folder.clear();
  Check check(flags, baselines, folder);
  try {
    if (!flags.policy.empty()) flags.verdict.options.policy = Policy::read(flags.policy);
    return check.run();
  } catch (const std::exception& error) {
    return check.end_without_comparison(kExitUsage, error.what());
  }
}

const Subcommand ci_subcommand(
    "ci", "Gates a pipeline on the stored baseline for this GPU. graphbench-ci is the same.",
    ci_command);

}  // namespace
}  // namespace graphbench::cli
