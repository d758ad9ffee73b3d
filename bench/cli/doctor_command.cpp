// graphbench doctor [flags] [-- COMMAND...]
#include "analysis/doctor/redaction.h"
#include "analysis/output/doctor_json.h"
#include "analysis/output/doctor_text.h"
#include "bench/cli/measure_flags.h"
#include "bench/runner/doctor/host_state.h"
#include "bench/runner/doctor/machine_lab.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

int status_of(doctor::Health health) {
  if (health == doctor::Health::no_gpu) return kExitNoGpu;
  return health == doctor::Health::problem ? kExitFailed : kExitGood;
}

}  // namespace

int doctor_command(const Arguments& arguments) {
  doctor::LabOptions options;
  std::string format = "text";
  std::string bundle_path;
  bool once = false;
  const auto parser = make_parser("graphbench doctor",
                                  "Explains a slow or failing CUDA start. Exits with 1 if it finds "
                                  "a problem, and 4 with no GPU.");
  parser->footer(
      "End with -- COMMAND... to watch a program of your own, which may be run several times.");
  add_setup_flags(*parser, options.setup);
  add_seconds_flag(*parser, "--budget", 1, options.budget, "Limit for the whole examination (600)");
  add_seconds_flag(*parser, "--timeout", 1, options.phase_timeout, "Limit for each phase (120)");
  add_seconds_flag(*parser, "--slow", 0.1, options.slow, "A phase that takes longer is slow (1)");
  parser->add_flag("--once", once, "One start, and no experiments");
  parser->add_option("--format", format, "(text)")->check(CLI::IsMember({"text", "json"}));
  add_path_flag(*parser, "--bundle", "FILE", "Also write a bug report, without host and user names",
                bundle_path);
  const auto dashes = std::ranges::find(arguments, "--");
  if (!parse(*parser, {arguments.begin(), dashes})) return kExitGood;
  if (dashes != arguments.end()) {
    options.command.assign(dashes + 1, arguments.end());
    if (options.command.empty()) throw UsageError("no command follows --");
  }
  options.setup = runner::validated(options.setup);
  std::optional<OutputFile> bundle;
  if (!bundle_path.empty()) bundle.emplace(bundle_path);

  runner::Interrupts interrupts;
  runner::Progress progress(stderr);
  doctor::Evidence evidence{options.command, options.slow};
  doctor::MachineLab lab(std::move(options), interrupts, progress);
  examine(lab, evidence, once);
  lab.finish(evidence);

  const doctor::Diagnosis diagnosis = diagnose(evidence);
  print(format == "json" ? doctor_json(evidence, diagnosis, false)
                         : doctor_text(evidence, diagnosis));
  if (bundle) {
    const doctor::Evidence shared = redacted(evidence, doctor::private_names());
    bundle->finish(doctor_json(shared, diagnose(shared), true));
  }
  const int signal = interrupts.received();
  return signal != 0 ? kExitSignalBase + signal : status_of(diagnosis.health);
}

}  // namespace graphbench::cli
