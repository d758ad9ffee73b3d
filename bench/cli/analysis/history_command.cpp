// graphbench history DIR
#include "analysis/trends/history.h"
#include "bench/cli/analysis/folder_flags.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

int history_command(CLI::App& parser, const Arguments& arguments) {
  FolderFlags flags;
  add_folder_flags(parser, flags, "A folder with a JSON file for each run");
  add_since_flag(parser, flags, "Leave out earlier runs, which accepts their changes");
  if (!parse(parser, arguments)) return kExitGood;

  const std::optional<OutputFile> page = open_optional_page(flags);
  Digests digests = read_digests(flags.folder, flags.filter);
  std::erase_if(digests.runs, [&](const RunDigest& digest) {
    const std::optional<std::time_t> date = parse_date(digest.run.fact(kDateKey));
    if (flags.since && !date) throw UsageError("--since: " + digest.name + " has no readable date");
    return date < flags.since;
  });
  const History history =
      with_unread_files(judge_history(std::move(digests.runs), flags.policy), digests);
  print(flags.format == "json" ? history_json(history)
                               : history_table(history, runner::output_width(stdout)));
  if (page) page->finish(history_page(history));
  return conclude(history.gate, digests);
}

const Subcommand history_subcommand(
    "history",
    "Finds steps and slow creep in runs over time. Exits with 1 if a "
    "regression lasts to the latest run.",
    history_command);

}  // namespace
}  // namespace graphbench::cli
