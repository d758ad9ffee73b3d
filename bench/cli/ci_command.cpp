// graphbench ci check|accept, which is what graphbench-ci runs.
#include <fmt/format.h>

#include "analysis/ci/baselines.h"
#include "analysis/ci/check_folder.h"
#include "analysis/formats/run_reader.h"
#include "bench/cli/measure_flags.h"
#include "bench/cli/revision_check.h"
#include "bench/cli/run_command.h"
#include "bench/cli/verdict_flags.h"
#include "support/credentials.h"
#include "support/display.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

struct CiFlags {
  std::string action;
  std::string baselines = "graphbench-baselines";
  std::string out = "graphbench-out";
  std::string key = "uuid";
  std::string workload;
  std::string policy;
  std::string against;
  Arguments setups;
  Arguments shared;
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
  add_path_flag(
      parser, "--against", "REVISION",
      "Run a program of this git revision beside that of the working tree, in place of a baseline",
      flags.against);
  const auto add_list = [&](const char* flag, const char* type, Arguments& values,
                            const char* help) {
    parser.add_option(flag, values, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->take_all()
        ->needs("--against");
  };
  add_list("--setup", "COMMAND", flags.setups, "With --against: builds each side; may be repeated");
  add_list("--share", "PATH", flags.shared,
           "With --against: an ignored file or folder that both sides use; may be repeated");
  add_path_flag(parser, "--baselines", "DIR", "Where baselines are kept (graphbench-baselines)",
                flags.baselines);
  add_path_flag(parser, "--out", "DIR", "Where a check writes its files (graphbench-out)",
                flags.out);
  parser.add_option("--key", flags.key, "One baseline for each GPU, or for each model (uuid)")
      ->check(CLI::IsMember({"uuid", "model"}));
  add_text_flag(parser, "--workload", "NAME",
                "Names a check's baseline, in place of its command and flags",
                [&](const std::string& name) {
                  if (!Pattern("^[-_A-Za-z0-9]{1,64}$").is_in(name))
                    throw UsageError("--workload: give up to 64 letters, digits, - and _");
                  flags.workload = name;
                });
  // The policy is read only after the output folder is cleared, so that a mistake in it cannot
  // leave an earlier check's verdict behind.
  add_path_flag(parser, "--policy", "FILE", "As for graphbench compare", flags.policy);
  add_strict_flag(parser, flags.verdict.options.strict);
  parser.add_flag("--all", flags.verdict.show_all, "List every row");
  add_seconds_flag(parser, "--budget", 0, flags.budget,
                   "Time for extra rounds on unsettled rows (60)");
  parser.add_flag("--force", flags.acceptance.allows_failures, "Accept a run that has failures");
  parser.add_flag("--add", flags.acceptance.adds, "Accept a run beside those in the baseline");
  parser.footer(
      "End with -- COMMAND... to check a program. Flags of the run go before it: -- FLAGS -- "
      "COMMAND...");
}

class Check {
 public:
  Check(const CiFlags& flags, const ci::Baselines& baselines, const ci::CheckFolder& folder)
      : flags_(flags), baselines_(baselines), folder_(folder) {}

  int run() {
    if (!flags_.against.empty()) {
      const RevisionResult result = check_against_revision(
          {flags_.against, flags_.setups, flags_.shared, flags_.of_the_run, flags_.budget}, folder_,
          flags_.verdict.options);
      return result.comparison ? end_with(*result.comparison) : end_after_failed_run(result.status);
    }
    // A run with failures goes on to the comparison, which says whether they are new.
    const int status = measure();
    if (status > kExitFailed) return end_after_failed_run(status);
    const Run run = read_run_file(folder_.run_file());
    if (!baseline_) baseline_ = baselines_.find(run);
    folder_.write_reports(run, baseline_ ? &baseline_->run : nullptr, flags_.verdict.options);
    if (!baseline_ && status == kExitFailed)
      return end_without_comparison(status,
                                    "The run has failures, and no baseline. See the job's log.");
    if (!baseline_) {
      return end_without_comparison(
          kExitCannotJudge,
          baselines_.absence_text(run) + " To make this run the baseline: graphbench-ci accept");
    }
    Comparison comparison = compare(baseline_->run, run, flags_.verdict.options);
    // A variable cannot change what the suite does, but it may choose a program's whole work.
    if (baseline_->has_other_variables && run.context.contains(kCommandKey) &&
        comparison.gate == Gate::pass) {
      comparison.gate = Gate::cannot_judge;
      comparison.reason =
          "the only baseline of this command had other --env variables, and may be of other work. "
          "To make this run a baseline of its own: graphbench-ci accept";
    }
    return end_with(comparison);
  }

  [[nodiscard]] int end_without_comparison(int status, const std::string& why) const {
    std::cerr << "graphbench-ci: " << printable(why) << '\n';
    folder_.write_no_comparison(why);
    return status;
  }

 private:
  [[nodiscard]] int end_with(const Comparison& comparison) const {
    const int verdict = report_verdict(comparison, flags_.verdict);
    folder_.write_verdict(comparison);
    return verdict;
  }

  [[nodiscard]] int end_after_failed_run(int status) const {
    return end_without_comparison(
        status, fmt::format("The run ended with status {}. See the job's log.", status));
  }

  int measure() {
    Arguments arguments = {"--benchmark_display_aggregates_only"};
    arguments.insert(arguments.end(), flags_.of_the_run.begin(), flags_.of_the_run.end());
    arguments.insert(
        std::ranges::find(arguments, "--"),
        {"--benchmark_out=" + folder_.run_file().string(), "--benchmark_out_format=json"});
    const auto name_workload = [this](const Run& run) {
      return Context{{kWorkloadKey, flags_.workload.empty() ? ci::Workload::derive(run).text()
                                                            : flags_.workload}};
    };
    return run_command(
        *make_parser("graphbench", ""), arguments,
        {flags_.budget, [this](const Run& run) { return find_open_rows(run); }, name_workload});
  }

  std::set<std::string> find_open_rows(const Run& run) {
    try {
      if (!baseline_) baseline_ = baselines_.find(run);
    } catch (const std::runtime_error&) {
      return {};  // run() reports the error once the results are saved
    }
    return baseline_ ? rows_to_repeat(compare(baseline_->run, run, flags_.verdict.options))
                     : std::set<std::string>();
  }

  const CiFlags& flags_;
  const ci::Baselines& baselines_;
  const ci::CheckFolder& folder_;
  std::optional<ci::Baseline> baseline_;
};

int run_check(CiFlags& flags, const ci::Baselines& baselines) {
  const ci::CheckFolder folder(flags.out);
  folder.clear();
  // This status remains if the check is killed, or can no longer write.
  folder.write_status(kExitUsage);
  Check check(flags, baselines, folder);
  int status = kExitUsage;
  try {
    if (!flags.policy.empty()) flags.verdict.options.policy = Policy::read(flags.policy);
    status = check.run();
  } catch (const std::exception& error) {
    return check.end_without_comparison(kExitUsage, Credentials().masked(error.what()));
  }
  folder.write_status(status);
  return status;
}

int run_accept(const CiFlags& flags, const ci::Baselines& baselines) {
  if (!flags.of_the_run.empty() || !flags.workload.empty() || !flags.against.empty())
    throw UsageError(
        "accept takes no flags of a run, and no --workload or --against: the run has its own");
  const int status = ci::read_check_status(flags.out).value_or(kExitGood);
  if (status != kExitGood && status != kExitFailed && status != kExitCannotJudge) {
    throw UsageError(fmt::format(
        "the check in {} is still running, or ended with status {}; its run cannot be a baseline",
        flags.out, status));
  }
  const std::string news =
      baselines.accept(std::filesystem::path(flags.out) / ci::kRunFile, flags.acceptance);
  print(fmt::format("graphbench-ci: {}\n", printable(news)));
  return kExitGood;
}

int ci_command(CLI::App& parser, const Arguments& arguments) {
  CiFlags flags;
  add_ci_flags(parser, flags);
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes != arguments.end()) flags.of_the_run.assign(dashes + 1, arguments.end());
  // A run takes only flags, so any other word begins a program.
  if (!flags.of_the_run.empty() && !flags.of_the_run.front().starts_with('-'))
    flags.of_the_run.insert(flags.of_the_run.begin(), "--");
  if (!parse(parser, {arguments.begin(), dashes})) return kExitGood;

  const ci::Baselines baselines(flags.baselines, flags.key == "uuid" ? kGpuUuidKey : kGpuNameKey);
  return flags.action == "accept" ? run_accept(flags, baselines) : run_check(flags, baselines);
}

const Subcommand ci_subcommand(
    "ci", "Gates a pipeline on a git revision, or on a stored baseline. graphbench-ci is the same.",
    ci_command);

}  // namespace
}  // namespace graphbench::cli
