#pragma once

#include "analysis/formats/output_guard.h"
#include "analysis/trends/history.h"
#include "bench/cli/verdict_flags.h"
#include "bench/schedule/progress.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"

/// What `history` and `fleet` have in common.
namespace graphbench::cli {

struct FolderFlags {
  std::string folder;
  std::string format = "table";
  std::string page;
  NameFilter filter;
  Policy policy;
  std::optional<std::time_t> since;
};

inline void add_folder_flags(CLI::App& parser, FolderFlags& flags, const std::string& content) {
  parser.add_option("DIR", flags.folder, content)->required();
  parser.add_option("--format", flags.format, "(table)")->check(CLI::IsMember({"table", "json"}));
  add_path_flag(parser, "--out", "PAGE.html", "Also write a page with a chart for each row",
                flags.page);
  add_filter_flag(parser, flags.filter);
  add_policy_flag(parser, flags.policy);
}

inline void add_since_flag(CLI::App& parser, FolderFlags& flags, const std::string& description) {
  add_text_flag(parser, "--since", "YYYY-MM-DD", description, [&](const std::string& date) {
    flags.since = parse_date(date);
    if (!flags.since) throw UsageError("--since: '" + date + "' is not a date such as 2026-01-31");
  });
}

/// Returns nothing unless a page was asked for. Throws UsageError if it cannot be written.
inline std::optional<OutputFile> open_optional_page(const FolderFlags& flags) {
  if (flags.page.empty()) return std::nullopt;
  return open_page(flags.page);
}

/// Returns the exit status. An unreadable file does not stop the other files from being judged, but
/// the command must not pass.
inline int conclude(Gate gate, const Digests& digests) {
  for (const std::string& error : digests.unreadable)
    std::cerr << "graphbench: " << printable(error) << '\n';
  return digests.unreadable.empty() ? exit_status(gate) : kExitUsage;
}

template <typename Result>
Result with_unread_files(Result result, const Digests& digests) {
  if (digests.warning) result.warnings.push_back(*digests.warning);
  if (digests.unreadable.empty()) return result;
  result.gate = std::min(result.gate, Gate::cannot_judge);
  result.reason += "; " + counted(digests.unreadable.size(), "file") + " could not be read";
  return result;
}

}  // namespace graphbench::cli
