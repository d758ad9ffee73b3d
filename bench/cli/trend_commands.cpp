// graphbench history DIR, and graphbench fleet DIR
#include "analysis/date.h"
#include "analysis/output/fleet_output.h"
#include "analysis/output/history_output.h"
#include "analysis/text.h"
#include "bench/cli/verdict_flags.h"
#include "support/errors.h"

namespace graphbench::cli {
namespace {

struct FolderFlags {
  std::string folder;
  std::string format = "table";
  NameFilter filter;
  Policy policy;
};

void add_folder_flags(CLI::App& parser, FolderFlags& flags, const std::string& content) {
  parser.add_option("DIR", flags.folder, content)->required();
  parser.add_option("--format", flags.format, "(table)")->check(CLI::IsMember({"table", "json"}));
  add_filter_flag(parser, flags.filter);
  add_policy_flag(parser, flags.policy);
}

/// One bad file must not hide what the others say, and must not pass either.
int conclude(Gate gate, const Digests& digests) {
  for (const std::string& error : digests.unreadable)
    std::cerr << "graphbench: " << printable(error) << '\n';
  return digests.unreadable.empty() ? exit_status(gate) : kExitUsage;
}

template <typename Result>
Result with_unreadable(Result result, const Digests& digests) {
  if (digests.unreadable.empty()) return result;
  result.gate = std::min(result.gate, Gate::cannot_judge);
  result.reason += "; " + counted(digests.unreadable.size(), "file") + " could not be read";
  return result;
}

}  // namespace

int history_command(const Arguments& arguments) {
  FolderFlags flags;
  std::optional<std::time_t> since;
  const auto parser = make_parser("graphbench history",
                                  "Finds steps and slow creep in runs over time. Exits with 1 if a "
                                  "regression lasts to the latest run.");
  add_folder_flags(*parser, flags, "A folder with a JSON file for each run");
  add_text_flag(*parser, "--since", "YYYY-MM-DD",
                "Leave out earlier runs, which accepts their changes",
                [&](const std::string& date) {
                  since = parse_date(date);
                  if (!since)
                    throw UsageError("--since: '" + date + "' is not a date such as 2026-01-31");
                });
  if (!parse(*parser, arguments)) return kExitGood;

  Digests digests = read_digests(flags.folder, flags.filter);
  std::erase_if(digests.runs, [&](const RunDigest& digest) {
    const std::optional<std::time_t> date = parse_date(digest.run.fact("date"));
    if (since && !date) throw UsageError("--since: " + digest.name + " has no readable date");
    return date < since;
  });
  const History history =
      with_unreadable(judge_history(std::move(digests.runs), flags.policy), digests);
  print(flags.format == "json" ? history_json(history) : history_table(history));
  return conclude(history.gate, digests);
}

int fleet_command(const Arguments& arguments) {
  FolderFlags flags;
  const auto parser = make_parser("graphbench fleet",
                                  "Names the failed nodes, and the outliers among like hardware. "
                                  "Exits with 1 if there are any.");
  add_folder_flags(*parser, flags, "A folder with a JSON file for each node or GPU");
  if (!parse(*parser, arguments)) return kExitGood;

  const Digests digests = read_digests(flags.folder, flags.filter);
  const Fleet fleet = with_unreadable(judge_fleet(digests.runs, flags.policy), digests);
  print(flags.format == "json" ? fleet_json(fleet) : fleet_table(fleet));
  return conclude(fleet.gate, digests);
}

}  // namespace graphbench::cli
