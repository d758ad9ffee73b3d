// graphbench fleet DIR
#include "analysis/trends/fleet.h"
#include "bench/cli/analysis/folder_flags.h"

namespace graphbench::cli {
namespace {

int fleet_command(CLI::App& parser, const Arguments& arguments) {
  FolderFlags flags;
  add_folder_flags(parser, flags, "A folder with a JSON file for each node or GPU");
  if (!parse(parser, arguments)) return kExitGood;

  const std::optional<OutputFile> page = open_page(flags);
  const Digests digests = read_digests(flags.folder, flags.filter);
  const Fleet fleet = with_unread_files(judge_fleet(digests.runs, flags.policy), digests);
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
