// graphbench audit -- COMMAND...
#include <iostream>

#include "analysis/audit/start_findings.h"
#include "analysis/audit/timeline.h"
#include "analysis/formats/audit_json.h"
#include "analysis/formats/output_guard.h"
#include "analysis/report/audit_text.h"
#include "analysis/report/page.h"
#include "analysis/report/run_text.h"
#include "analysis/trace/rows.h"
#include "bench/cli/measure_flags.h"
#include "bench/cli/single_runs.h"
#include "bench/targets/source_lines.h"
#include "bench/tools/traced_run.h"
#include "model/privacy.h"
#include "support/credentials.h"
#include "support/errors.h"
#include "support/shell_words.h"

namespace graphbench::cli {
namespace {

struct AuditFlags {
  runner::Setup setup;
  runner::Program program;
  Nanoseconds phase_timeout = 120 * kSecond;
  std::string format = "text";
  std::string page;
  std::string timeline;
  bool runs_once = false;
};

bool parse_audit_flags(CLI::App& parser, Arguments arguments, AuditFlags& flags) {
  parser.footer("End with -- COMMAND..., which is run twice at most.");
  parser.add_option("--format", flags.format, "(text)")->check(CLI::IsMember({"text", "json"}));
  add_path_flag(parser, "--out", "PAGE.html", "Also write a page", flags.page);
  add_path_flag(parser, "--timeline", "FILE", "Also write the start and some steps, for Perfetto",
                flags.timeline);
  parser.add_flag("--once", flags.runs_once,
                  "Leave out the second run, which times the GPU's work");
  add_setup_flags(parser, flags.setup);
  add_program_flags(parser, flags.setup, flags.program);
  parser.get_option("--cold")->excludes("--once");
  add_seconds_flag(parser, "--timeout", 0.001, flags.phase_timeout, "Limit for each phase (120)");
  flags.program.command = take_command(arguments);
  if (!parse(parser, arguments)) return false;
  if (flags.program.command.empty()) throw UsageError("audit needs a program after --");
  flags.setup = runner::validated(flags.setup);
  return true;
}

/// Runs the program again to time the GPU's work. Returns why that was not done, or an empty text.
std::string run_again(const AuditFlags& flags, SingleRuns& runs, const SingleRun& first) {
  if (flags.runs_once) return "--once was given";
  if (first.result.failure) return "the program failed";
  if (flags.program.is_cold) return "with --cold the second run is the warm one";
  if (!runs.has_state(kCuptiGraph)) return "the program runs under another profiler";
  runs.say("run 2 of 2: how long the GPU's work takes, and what is compiled again");
  const SingleRun second = runs.run(kCuptiGraph);
  return second.result.has_failed() ? "under CUPTI the program " + second.problem : second.problem;
}

int status_of_audit(const Audit& audit, const SingleRun& first) {
  if (first.result.failed_by(Failure::Kind::unproven)) return kExitCannotJudge;
  if (first.result.has_failed() || !audit.findings.empty() || !audit.start_findings.empty())
    return kExitFailed;
  return audit.steps == 0 && audit.start.until != kUntilReady ? kExitCannotJudge : kExitGood;
}

int audit_command(CLI::App& parser, const Arguments& arguments) {
  AuditFlags flags;
  if (!parse_audit_flags(parser, arguments, flags)) return kExitGood;
  const Arguments inputs = files_named_by(flags.program.command);
  std::optional<OutputFile> page;
  std::optional<OutputFile> timeline;
  if (!flags.page.empty()) page.emplace(open_page(flags.page, inputs));
  if (!flags.timeline.empty())
    timeline.emplace(open_output(flags.timeline, FileKind::other, inputs));

  if (!flags.setup.kept_traces.empty()) runner::prepare_trace_folder(flags.setup.kept_traces);
  const auto evidence = flags.program.evidence = std::make_shared<audit::Evidence>();
  flags.program.state_for_work_times = kCuptiGraph;
  SingleRuns runs(flags.setup, flags.program, flags.phase_timeout);
  runs.say(flags.program.is_cold ? "two runs: with empty caches, and with what that leaves in them"
           : flags.runs_once     ? "one run: the program's calls"
                                 : "run 1 of 2: the program's calls");
  const SingleRun first = runs.run(runs.has_state(kNoProfiler) ? kNoProfiler : kExternalProfiler);
  const std::optional<runner::Abort> obstacle = runner::find_obstacle(first.result);
  if (obstacle || first.result.failed_by(Failure::Kind::unsupported)) {
    runs.say(obstacle ? obstacle->message : first.problem);
    return kExitNoGpu;
  }
  const std::string untimed =
      evidence->has_steps() || audit::compiles_much(*evidence) ? run_again(flags, runs, first) : "";
  Audit audit =
      runner::examine_with_symbols(*evidence, runs.executor(), runner::Extent::start_and_steps);
  if (runs.signal() != 0) return kExitSignalBase + runs.signal();

  if (!untimed.empty() && evidence->has_steps())
    audit.notes.push_back("CUPTI did not time the GPU's work: " + untimed);
  if (first.result.failure) audit.notes.insert(audit.notes.begin(), "the program " + first.problem);
  // A server that is audited only for its start has no loop, and needs no note of that.
  const std::vector<trace::Rank> ranks = evidence->ranks();
  const bool is_only_start = audit.start.until == kUntilReady && !evidence->has_steps() &&
                             !trace::has_loop_before_ready(ranks);
  if (const std::string note = trace::note_on_steps(ranks, flags.program.step_range);
      !first.result.failure && !is_only_start && !note.empty())
    audit.notes.push_back(note);
  print(flags.format == "json" ? json_document(audit_json(audit))
                               : report::audit_text(audit, runner::output_width(stdout)));
  if (first.result.failure) std::cerr << last_lines("output", first.result.failure->output);
  if (page) {
    const std::string title =
        command_identity(join_words(Credentials().masked_command(flags.program.command)));
    page->finish(
        report::whole_page(title, report::html("<h1>graphbench audit</h1><p class=note>{}</p>\n{}",
                                               title, report::audit_section(audit))));
  }
  if (timeline) timeline->finish(audit::timeline_json(*evidence));
  return status_of_audit(audit, first);
}

const Subcommand audit_subcommand(
    "audit",
    "Says what slows a program's steps and its start, where, and what a fix would gain. Exits with "
    "1 for a finding, 3 if it saw too little, and 4 with no GPU.",
    audit_command);

}  // namespace
}  // namespace graphbench::cli
