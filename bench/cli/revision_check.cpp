#include "bench/cli/revision_check.h"

#include <fmt/format.h>

#include "bench/cli/copy_commands.h"
#include "bench/cli/sides.h"
#include "support/credentials.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

using Side = Checkouts::Side;

/// Keeps the check from passing if the base ran code from the user's checkout. That happens when a
/// package is installed as a link to the checkout.
void refuse_shared_code(const CopyCommands& commands, const std::string& revision,
                        const audit::Evidence& of_base, Comparison& comparison) {
  for (const trace::Rank& rank : of_base.ranks()) {
    const std::string file = commands.find_uncopied(rank.process->log.files());
    if (file.empty() || comparison.gate == Gate::fail) continue;
    comparison.gate = Gate::cannot_judge;
    comparison.reason = fmt::format(
        "the run of {} used the working tree's {}, and not its own. Have --setup=COMMAND build it "
        "inside each copy or, for a Python package, give the run --env=PYTHONPATH=FOLDER with the "
        "folder that holds it",
        revision, file);
  }
}

std::optional<Comparison> measure_revisions(const RevisionCheck& check,
                                            const ci::CheckFolder& folder,
                                            const CompareOptions& options,
                                            Measurement& measurement) {
  const MeasureFlags& flags = measurement.flags();
  const runner::Setup setup = runner::validated(flags.setup);
  Checkouts checkouts(check.revision, folder.run_file().parent_path(), measurement.executor());
  for (const std::string& path : check.shared) checkouts.share(path);
  CopyCommands commands(checkouts);
  for (const Side side : {Side::base, Side::next}) {
    if (!check.setups.empty()) measurement.say("setting up " + checkouts.name_of(side));
    for (const std::string& command : check.setups)
      commands.set_up(side, split_command(command, "--setup"));
  }
  for (const std::string& path : commands.absent_from_copies(flags.program.command)) {
    measurement.say(Credentials().masked(fmt::format(
        "git ignores {0}, so the copies lack it. If the program reads it, give --share={0}",
        path)));
  }
  const Context facts = interleaving_facts(flags.schedule.rounds, check.budget);
  for (const Side side : {Side::base, Side::next}) {
    NamedSetup named{"", checkouts.name_of(side) + ": ", setup, flags.program,
                     side == Side::base ? folder.base_file() : folder.run_file()};
    named.program.relocate = std::bind_front(&CopyCommands::relocate, &commands, side);
    if (!add_interleaved(measurement, named, facts)) return std::nullopt;
  }
  std::optional<Comparison> comparison = run_sides(measurement, check.budget, options);
  if (comparison)
    refuse_shared_code(commands, check.revision, measurement.evidence(0), *comparison);
  return comparison;
}

}  // namespace

RevisionResult check_against_revision(const RevisionCheck& check, const ci::CheckFolder& folder,
                                      const CompareOptions& options) {
  MeasureFlags flags;
  const auto parser = make_parser("graphbench", "");
  parser->set_help_flag();
  add_measure_flags(*parser, flags);
  SideFlags sides;
  add_budget_flag(*parser, sides);
  parse_side_flags(*parser, check.of_the_run, flags, sides);
  if (flags.program.command.empty()) throw UsageError("--against needs a program after --");

  Measurement measurement(flags);
  std::optional<Comparison> comparison;
  try {
    comparison = measure_revisions(check, folder, options, measurement);
  } catch (const Checkouts::Interrupted&) {
    // overriding_status() below reports the interruption.
  }
  const std::optional<int> status = measurement.overriding_status();
  if (status || !comparison) return {.status = status.value_or(kExitUsage)};
  const std::vector<runner::Variant>& variants = measurement.variants();
  folder.write_reports(variants[1].recorder.run(), &variants[0].recorder.run(), options);
  return {std::move(comparison)};
}

}  // namespace graphbench::cli
