#include "analysis/compare/program_pairing.h"

#include <algorithm>

#include "model/profiler_state.h"
#include "model/program.h"

namespace graphbench {
namespace {

/// Before version 0.3.0 a graph had no fingerprint, and each build had a number of its own.
bool numbers_its_builds(const Run& run) {
  return std::ranges::any_of(run.series, [](const Series& series) {
    return graph_number(series) > 0 && series.graph.fingerprint.empty();
  });
}

bool has_rebuilds(const Run& run) {
  return std::ranges::any_of(run.series, [](const Series& series) {
    return graph_number(series) > 0 && series.metric.is_program_case(kInstantiateCase) &&
           !series.samples.empty() && series.samples.front().iterations > 1;
  });
}

/// Removes the rows of single graphs. It also removes the count of graphs, because the older run
/// counts each build as a graph.
void keep_only_totals(Run& run) {
  std::erase_if(run.series, [](const Series& series) { return graph_number(series) > 0; });
  for (Series& series : run.series) {
    for (Sample& sample : series.samples) sample.counters.erase(kGraphsCounter);
  }
}

}  // namespace

void pair_program_rows(Run& base, Run& next) {
  Fingerprints known = fingerprints_of(base);
  renumber_graphs(next, known);
  if (numbers_its_builds(base) != numbers_its_builds(next) &&
      (has_rebuilds(base) || has_rebuilds(next))) {
    for (Run* run : {&base, &next}) keep_only_totals(*run);
    (numbers_its_builds(base) ? base : next)
        .caveats.emplace_back(
            "it has no fingerprints, and the program builds graphs again, so they are compared "
            "only as graph:all");
  }
  for (Run* run : {&base, &next})
    move_rows_of_injected_tracer(*run, kExternalProfiler, kNoProfiler);
}

}  // namespace graphbench
