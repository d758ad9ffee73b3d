// graphbench doctor [flags] [-- COMMAND...]
#include "analysis/formats/output_guard.h"
#include "bench/cli/measure_flags.h"
#include "bench/doctor/doctor_output.h"
#include "bench/doctor/host_state.h"
#include "bench/doctor/local_experiments.h"
#include "bench/doctor/quick_output.h"
#include "support/credentials.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

int status_of(doctor::Health health) {
  if (health == doctor::Health::no_gpu) return kExitNoGpu;
  if (health == doctor::Health::incomplete) return kExitCannotJudge;
  return health == doctor::Health::problem ? kExitFailed : kExitGood;
}

/// `out` is empty for stdout.
int check_node(const doctor::DoctorOptions& options, const std::string& format,
               const std::string& out) {
  std::optional<OutputFile> file;
  runner::Interrupts interrupts;
  doctor::QuickCheck check;
  try {
    if (!out.empty()) file.emplace(open_output(out, FileKind::other));
    check = doctor::check_quickly(runner::validated(options.setup), options.budget, options.slow,
                                  interrupts);
  } catch (const std::runtime_error& error) {
    // A monitor's format reports an error as "unknown". Nagios would take the exit status of a
    // usage error to mean that the node is sick.
    if (format == "text" || format == "json" || (format == "prometheus" && !out.empty() && !file))
      throw;
    check = {.status = doctor::QuickCheck::Status::unknown,
             .problem = Credentials().masked(error.what())};
  }
  if (const int signal = interrupts.received()) return kExitSignalBase + signal;
  const doctor::QuickReport report = quick_report(check, format);
  file ? file->finish(report.text) : print(report.text);
  return report.exit_status;
}

int doctor_command(CLI::App& parser, const Arguments& arguments) {
  doctor::DoctorOptions options;
  std::string format = "text";
  std::string bundle_path;
  std::string out;
  bool once = false;
  bool is_quick = false;
  parser.footer(
      "End with -- COMMAND... to watch a program of your own, which may be run several times.");
  add_setup_flags(parser, options.setup);
  add_seconds_flag(parser, "--budget", 1, options.budget,
                   "Limit for the whole examination (600; --quick 4)");
  add_seconds_flag(parser, "--timeout", 1, options.phase_timeout, "Limit for each phase (120)");
  add_seconds_flag(parser, "--slow", 0.1, options.slow, "A phase that takes longer is slow (1)");
  add_ready_flag(parser, options.ready);
  parser.add_flag("--once", once, "One start, and no experiments");
  parser.add_option("--format", format, "The last three need --quick (text)")
      ->check(CLI::IsMember({"text", "json", "npd", "nagios", "prometheus"}));
  add_path_flag(parser, "--bundle", "FILE", "Also write a bug report, without host and user names",
                bundle_path);
  parser.add_flag("--quick", is_quick, "For a monitor: one start, and one graph on each GPU")
      ->excludes("--bundle", "--timeout");
  add_path_flag(parser, "--out", "FILE",
                "With --quick: replace this file in one step, and print nothing", out)
      ->needs("--quick");
  Arguments own = arguments;
  options.command = take_command(own);
  if (!parse(parser, own)) return kExitGood;
  if (is_quick && !options.command.empty())
    throw UsageError("--quick checks the node, and takes no program");
  if (options.ready && options.command.empty())
    throw UsageError("--ready needs a program after --");
  if (is_quick && parser.count("--budget") == 0) options.budget = doctor::kQuickBudget;
  if (is_quick) return check_node(options, format, out);
  if (format != "text" && format != "json")
    throw UsageError("--format=" + format + " needs --quick");
  options.setup = runner::validated(options.setup);
  std::optional<OutputFile> bundle;
  if (!bundle_path.empty())
    bundle.emplace(
        open_output(bundle_path, FileKind::doctor_report, files_named_by(options.command)));

  runner::Interrupts interrupts;
  runner::Progress progress(stderr);
  doctor::Evidence evidence{Credentials().masked_command(options.command), options.slow};
  doctor::LocalExperiments experiments(std::move(options), interrupts, progress);
  std::string error;
  try {
    run_experiments(experiments, evidence, once);
  } catch (const std::system_error& thrown) {
    if (evidence.starts.empty()) throw;
    evidence.cut_short = error = thrown.what();  // the starts so far are still reported
  }
  experiments.finish(evidence);

  const doctor::Diagnosis diagnosis = diagnose(evidence);
  print(format == "json" ? doctor_json(evidence, diagnosis, false)
                         : doctor_text(evidence, diagnosis));
  const int signal = interrupts.received();
  if (bundle) {
    const doctor::Evidence shared = redacted(evidence, doctor::private_names());
    const std::string json = doctor_json(shared, diagnose(shared), true);
    if (signal == 0 && error.empty()) {
      bundle->finish(json);
    } else {
      progress.say("the bundle is not whole, and is in " + write_partial(*bundle, json));
    }
  }
  if (!error.empty()) throw UsageError(error);
  return signal != 0 ? kExitSignalBase + signal : status_of(diagnosis.health);
}

const Subcommand doctor_subcommand(
    "doctor",
    "Explains a slow or failing CUDA start. Exits with 1 if it finds "
    "a problem, 3 if it cannot tell, and 4 with no GPU.",
    doctor_command);

}  // namespace
}  // namespace graphbench::cli
