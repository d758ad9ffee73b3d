#include "analysis/compare/settling_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/errors.h"
#include "support/shell_words.h"
#include "support/strings.h"

namespace graphbench {
namespace {

using Words = std::vector<std::string>;

/// Matches these names or, if they are many, all rows of their profiler states.
std::string filter_for(const std::set<std::string>& names, const std::set<std::string>& states) {
  constexpr std::size_t kMostNames = 3;
  const bool is_short = names.size() <= kMostNames;
  Words parts;
  for (const std::string& part : is_short ? names : states) parts.push_back(literal_pattern(part));
  return fmt::format("--benchmark_filter={}({})$",
                     is_short ? "^" : "profiler:", fmt::join(parts, "|"));
}

}  // namespace

std::string settling_command(const Run& base, const Run& next, const Comparison& comparison,
                             const std::string& base_path) {
  std::set<std::string> names;
  std::set<std::string> states;
  for (const RowComparison& row : comparison.rows) {
    if (row.judgement.gate != Gate::cannot_judge || !is_statistical(row.judgement.rule)) continue;
    names.insert(row.name);
    states.insert(row.metric.profiler);
  }
  const auto is_same = [&](const char* key) { return base.fact(key) == next.fact(key); };
  const std::string suite = next.fact(kSuiteKey);
  if (comparison.gate != Gate::cannot_judge || names.empty() || !is_same(kGpuUuidKey) ||
      (suite != "standard" && suite != "full"))
    return "";
  const std::string filter = filter_for(names, states);
  Words flags = {"--suite=" + suite, fmt::format("--profilers={}", fmt::join(states, ","))};
  if (!is_same(kSetupKey) && is_same(kKernelModuleKey)) {
    flags.insert(flags.end(),
                 {filter, "--a=" + base.fact(kSetupKey), "--b=" + next.fact(kSetupKey)});
    return "graphbench ab " + join_words(flags);
  }
  // The run's own filter is kept, because the other rows in a process can change a row's time.
  if (!next.fact(kFilterKey).empty())
    flags.push_back("--benchmark_filter=" + next.fact(kFilterKey));
  try {
    std::ranges::move(split_words(next.fact(kSetupKey)), std::back_inserter(flags));
  } catch (const UsageError&) {
    return "";  // an edited file still gets its verdict
  }
  // Named after the new run, so that it replaces neither file.
  const std::string file = fmt::format("again-{}.json", short_digest(next.fact(kDateKey)));
  flags.push_back("--benchmark_out=" + file);
  return fmt::format("graphbench {} && graphbench compare {}", join_words(flags),
                     join_words({filter, base_path, file}));
}

}  // namespace graphbench
