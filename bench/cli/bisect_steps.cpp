#include "bench/cli/bisect_steps.h"

#include "analysis/formats/run_reader.h"
#include "model/replay.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench::cli {
namespace {

int step_of(const Sample& sample) {
  const auto found = sample.counters.find(kStepCounter);
  return found != sample.counters.end() && std::abs(found->second) < 1e9
             ? static_cast<int>(found->second)
             : 0;
}

}  // namespace

BisectSteps::BisectSteps(Measurement& measurement, const std::vector<NamedSetup>& setups)
    : measurement_(measurement), setups_(setups) {
  std::map<std::size_t, Run> saved;
  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    if (!std::filesystem::is_regular_file(setups[setup].file)) continue;
    Run run = read_run_file(setups[setup].file);
    if (run.context.contains(kSearchKey)) saved[setup] = std::move(run);
  }
  // A finished search is run again, since whoever repeats a command wants today's answer.
  if (std::ranges::any_of(saved, [](const auto& entry) { return entry.second.is_complete(); })) {
    for (const auto& entry : saved) outdated_files_[entry.first] = setups[entry.first].file;
    return;
  }
  for (const auto& [setup, run] : saved) {
    const long steps = std::strtol(run.fact(kStepsKey).c_str(), nullptr, 10);
    saved_steps_ = std::max(saved_steps_, static_cast<int>(std::clamp(steps, 0L, 1'000'000L)));
  }
  for (const auto& [setup, run] : saved) {
    if (add_variant(setup)) resume(setup, run);
  }
  if (saved_steps_ > 0)
    measurement_.say(fmt::format("resuming the search after {}", counted(saved_steps_, "step")));
}

bool BisectSteps::add_variant(std::size_t setup) {
  if (has_file(setup)) return true;
  if (!add_interleaved(measurement_, setups_[setup])) return false;
  variant_of_[setup] = measurement_.variants().size() - 1;
  chosen_rows_[setup] = std::exchange(variant(setup).rows, {});
  std::vector<std::string> series;
  series.reserve(setups_.size());
  for (const NamedSetup& each : setups_) series.push_back(each.flags);
  variant(setup).recorder.set_fact(kSearchKey, fmt::to_string(fmt::join(series, " | ")));
  return true;
}

void BisectSteps::resume(std::size_t setup, const Run& saved) {
  runner::Recorder& recorder = variant(setup).recorder;
  std::vector<std::string> keys = {kSearchKey,  kSetupKey,    kSuiteKey,
                                   kFilterKey,  kStatesKey,   kGraphChoiceKey,
                                   kCommandKey, kHostNameKey, kCommitKey};
  keys.insert(keys.end(), kProgramOptionKeys.begin(), kProgramOptionKeys.end());
  for (const auto& fact : measurement_.flags().replay_facts) {
    if (fact.first.starts_with(kRecordingPrefix)) keys.push_back(fact.first);
  }
  for (const std::string& key : keys) {
    if (saved.fact(key) == recorder.run().fact(key)) continue;
    throw UsageError(
        fmt::format("{} is of an unfinished search in which {} was '{}', and it is '{}' now. "
                    "Repeat that search's "
                    "command, or give another --benchmark_out",
                    setups_[setup].file, key, saved.fact(key), recorder.run().fact(key)));
  }
  Context facts = saved.context;
  std::erase_if(facts, [](const auto& fact) {
    return fact.first.starts_with(kOwnFactPrefix) && fact.first != kUnloadableKey;
  });
  recorder.add_facts(facts);
  recorder.set_fact(kStepsKey, std::to_string(saved_steps_));
  for (const std::string& note : split(saved.fact(kNotesKey), '\n')) recorder.add_note(note);
  for (const Series& series : saved.series) {
    recorder.add_series(series);
    for (const Sample& sample : series.samples) {
      // A step that was cut short is run again whole.
      if (step_of(sample) <= saved_steps_) recorder.add(series.name, sample);
    }
  }
}

runner::Variant& BisectSteps::variant(std::size_t setup) const {
  return measurement_.variants().at(variant_of_.at(setup));
}

Run BisectSteps::samples_of_step(std::size_t setup) const {
  if (!has_file(setup)) return {};
  const Run& all = variant(setup).recorder.run();
  Run run{.context = all.context};
  for (const Series& series : all.series) {
    Series kept{.name = series.name, .metric = series.metric};
    std::ranges::copy_if(series.samples, std::back_inserter(kept.samples),
                         [&](const Sample& sample) { return step_of(sample) == step_; });
    if (!kept.samples.empty()) run.series.push_back(std::move(kept));
  }
  return run;
}

// Whether the current step can be taken from the files. With another policy or another number of
// rounds, the search may ask for other trials than the saved one did.
bool BisectSteps::is_saved(const std::vector<sweep::Trial>& trials) const {
  return step_ <= saved_steps_ && std::ranges::all_of(variant_of_, [&](const auto& entry) {
           return std::ranges::count(trials, entry.first, &sweep::Trial::setup) > 0 ||
                  samples_of_step(entry.first).series.empty();
         });
}

bool BisectSteps::measure(runner::Scheduler& scheduler, const std::vector<sweep::Trial>& trials) {
  for (runner::Variant& each : measurement_.variants()) each.rows.clear();
  std::vector<std::string> names;
  for (const sweep::Trial& trial : trials) {
    if (!add_variant(trial.setup)) return false;
    std::ranges::copy_if(chosen_rows_[trial.setup], std::back_inserter(variant(trial.setup).rows),
                         [&](const protocol::Row& row) {
                           const bool is_wanted = trial.rows.empty() ||
                                                  trial.rows.contains(row.name) ||
                                                  row.isolation == protocol::Isolation::first_run;
                           return is_wanted && !trial.left_out.contains(row.name);
                         });
    names.push_back(setups_[trial.setup].flags.empty() ? "(no flags)" : setups_[trial.setup].flags);
  }
  const std::string trying = fmt::format("trying {}", fmt::join(names, " beside "));
  if (std::exchange(last_announced_, trying) != trying)
    measurement_.say(fmt::format("step {}: {}", step_, trying));
  if (!scheduler.run_step(step_)) return false;

  for (const sweep::Trial& trial : trials) variant(trial.setup).recorder.checkpoint();
  // Only now that every sample is in a file does the step count as done.
  runner::Recorder& last = variant(trials.back().setup).recorder;
  last.set_fact(kStepsKey, std::to_string(step_));
  last.checkpoint();
  if (!measurement_.has_results()) return true;
  for (const auto& [setup, file] : std::exchange(outdated_files_, {})) {
    if (!has_file(setup)) std::filesystem::remove(file);
  }
  return true;
}

std::vector<Run> BisectSteps::run(runner::Scheduler& scheduler,
                                  const std::vector<sweep::Trial>& trials) {
  ++step_;
  if (!is_saved(trials)) {
    step_ = std::max(step_, saved_steps_ + 1);
    if (!measure(scheduler, trials)) return {};
  }
  std::vector<Run> runs;
  runs.reserve(trials.size());
  for (const sweep::Trial& trial : trials) runs.push_back(samples_of_step(trial.setup));
  return runs;
}

}  // namespace graphbench::cli
