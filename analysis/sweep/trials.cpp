#include "analysis/sweep/trials.h"

#include <algorithm>

namespace graphbench::sweep {
namespace {

void append_step(const Run& step, Run& all) {
  all.context.insert(step.context.begin(), step.context.end());
  for (const Series& series : step.series) {
    const auto found = std::ranges::find(all.series, series.name, &Series::name);
    Series& kept =
        found != all.series.end() ? *found : all.series.emplace_back(Series{series.name});
    kept.metric = series.metric;
    kept.samples.insert(kept.samples.end(), series.samples.begin(), series.samples.end());
  }
}

bool has_faulted_gpu_or_hung(const Series& series) {
  return has_faulted_gpu(series) || std::ranges::any_of(series.samples, [](const Sample& sample) {
           return sample.outcome == Outcome::failed &&
                  sample.failure.kind == Failure::Kind::timeout;
         });
}

}  // namespace

void Trials::run(const std::vector<std::size_t>& setups, const std::set<std::string>& rows,
                 std::vector<Run>* fresh) {
  run_without(has_faulted_gpu, setups, rows, fresh);
}

void Trials::run_ends(Ends ends, const std::set<std::string>& rows, std::vector<Run>& fresh) {
  run_without(has_faulted_gpu_or_hung, {ends.first, ends.last}, rows, &fresh);
}

void Trials::run_without(bool (*is_left_out)(const Series&), const std::vector<std::size_t>& setups,
                         const std::set<std::string>& rows, std::vector<Run>* fresh) {
  std::vector<Trial> trials;
  for (const std::size_t setup : setups) {
    Trial& trial = trials.emplace_back(Trial{setup, rows});
    for (const Series& series : runs_[setup].series) {
      if (is_left_out(series)) trial.left_out.insert(series.name);
    }
  }
  const std::vector<Run> step = run_step_(trials);
  if (step.empty()) throw SearchEnded();
  for (std::size_t index = 0; index < setups.size(); ++index) {
    append_step(step[index], runs_[setups[index]]);
    if (fresh != nullptr) append_step(step[index], fresh->at(index));
  }
}

}  // namespace graphbench::sweep
