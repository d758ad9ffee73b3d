// graphbench fleet DIR
#include "analysis/formats/run_reader.h"
#include "analysis/trends/fleet.h"
#include "bench/cli/analysis/folder_flags.h"

namespace graphbench::cli {
namespace {

int fleet_command(CLI::App& parser, const Arguments& arguments) {
  FolderFlags flags;
  add_folder_flags(parser, flags, "A folder with a JSON file for each node or GPU");
  add_since_flag(parser, flags, "Earlier runs are stale (a day before the newest)");
  Arguments expected;
  parser.add_option("--expect", expected, "Hosts or files that must have a complete run")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->take_all();
  if (!parse(parser, arguments)) return kExitGood;

  const std::optional<OutputFile> page = open_optional_page(flags);
  // With --expect an empty folder is not a usage error, because every node of a job may have died.
  const bool has_no_run =
      !expected.empty() && list_folder(flags.folder, /*may_be_empty=*/true).files.empty();
  const Digests digests = has_no_run ? Digests() : read_digests(flags.folder, flags.filter);
  const Fleet fleet =
      with_unread_files(judge_fleet(digests.runs, flags.policy, {expected, flags.since}), digests);
  print(flags.format == "json" ? fleet_json(fleet)
                               : fleet_table(fleet, digests.runs, runner::output_width(stdout)));
  if (page) page->finish(fleet_page(fleet, digests.runs));
  return conclude(fleet.gate, digests);
}

const Subcommand fleet_subcommand("fleet",
                                  "Names the failed nodes, and the outliers among like hardware. "
                                  "Exits with 1 if there are any.",
                                  fleet_command);

}  // namespace
}  // namespace graphbench::cli
