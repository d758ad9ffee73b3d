#include "bench/cli/measurement.h"

#include <fmt/format.h>

#include "bench/protocol/external_profiler.h"
#include "bench/targets/worker_target.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench::cli {

using runner::Abort;

std::unique_ptr<runner::Target> Measurement::make_target(const runner::Setup& setup) {
  if (flags_.program.command.empty())
    return std::make_unique<runner::WorkerTarget>(setup, execute_);
  return std::make_unique<runner::ProgramTarget>(setup, execute_, flags_.program);
}

std::vector<protocol::Row> Measurement::list_rows(const runner::Setup& setup) {
  const std::vector<protocol::Row> catalogue = make_target(setup)->rows();
  return catalogue.empty() ? catalogue : runner::select_rows(catalogue, flags_.selection);
}

void Measurement::add_variant(std::string label, const runner::Setup& given,
                              std::vector<protocol::Row> rows,
                              const runner::Destination& destination) {
  for (const std::string& file : given.replay.files) refuse_to_replace(file, destination.path);
  std::vector<std::string> required = flags_.selection.profilers;
  // A version that cannot be used is one result of a sweep, and no reason to refuse it.
  if (flags_.schedule.passes_over_unloadable && !given.cupti.empty())
    std::erase_if(required, is_cupti_state);
  const runner::Setup setup = runner::with_profilers(given, rows, required, execute_);
  Run run = runner::describe_setup(setup);
  if (const auto profiler = protocol::find_external_profiler(runner::worker_environment(setup))) {
    run.context["external_profiler"] = *profiler;
    run.context[kNotesKey] = printable(
        fmt::format("the workers run under {}, so their state is {}, and no other can be had",
                    *profiler, kExternalProfiler));
    say(label + run.context[kNotesKey]);
  }
  if (flags_.program.command.empty()) {
    run.context[kSuiteKey] = setup.replay.files.empty() ? flags_.selection.suite : "replay";
  } else {
    std::vector<std::string> words = flags_.program.command;
    run.context[kExecutableKey] = words.front();
    for (std::string& word : words) word = shell_quoted(word);
    run.context[kCommandKey] = fmt::to_string(fmt::join(words, " "));
  }
  run.context[kFilterKey] = flags_.selection.filter.pattern();
  run.context[kStatesKey] = fmt::to_string(fmt::join(flags_.selection.profilers, ","));
  run.user_context = flags_.user_context;
  runner::Recorder recorder(std::move(run), destination);
  Context facts = flags_.replay_facts;
  for (const std::string& note : split(facts[kNotesKey], '\n')) recorder.add_note(note);
  facts.erase(kNotesKey);
  recorder.add_facts(facts);
  for (const protocol::Row& row : rows)
    recorder.add_series({.name = row.name, .metric = row.metric});
  variants_.push_back({std::move(label), make_target(setup), std::move(rows), std::move(recorder)});
}

void Measurement::run(runner::RoundLimit& limit) {
  runner::Scheduler scheduler(variants_, flags_.schedule, limit, progress_);
  scheduler.run();
  abort_ = scheduler.finish(interrupts_.received());
}

void Measurement::run_steps(const std::function<void(runner::Scheduler&)>& search) {
  runner::RoundLimit none(std::numeric_limits<int>::max(), 0);
  runner::Scheduler scheduler(variants_, flags_.schedule, none, progress_);
  scheduler.guarded([&] { search(scheduler); });
  abort_ = scheduler.finish(interrupts_.received());
}

bool Measurement::never_began() const {
  return abort_ && abort_->is_before_measuring();
}

std::optional<int> Measurement::overriding_status() {
  if (never_began() || was_aborted_by(Abort::Kind::error)) {
    progress_.say(abort_->message);
    return was_aborted_by(Abort::Kind::no_gpu) ? kExitNoGpu : kExitUsage;
  }
  if (const int signal = interrupts_.received()) return kExitSignalBase + signal;
  const auto all_skipped = [](const runner::Variant& variant) {
    // A program's first run and its memory are there whichever states were asked for.
    return std::ranges::all_of(variant.recorder.run().series, [](const Series& series) {
      const bool is_of_first_run = series.metric.is_of_program() &&
                                   series.metric.gating == Gating::none &&
                                   series.metric.profiler == kNoProfiler;
      return series.count(Outcome::failed) +
                 (is_of_first_run ? 0 : series.count(Outcome::measured)) ==
             0;
    });
  };
  if (!variants_.empty() && std::ranges::all_of(variants_, all_skipped)) {
    progress_.say("every row was skipped, so nothing was measured");
    return kExitNoGpu;
  }
  if (!has_filtered_all_out()) return std::nullopt;
  progress_.say(fmt::format("no row of the program matches the filter '{}'",
                            flags_.selection.filter.pattern()));
  return kExitUsage;
}

bool Measurement::has_filtered_all_out() const {
  return !variants_.empty() && std::ranges::all_of(variants_, [&](const runner::Variant& variant) {
    const Run& run = variant.recorder.run();
    return run.count(Outcome::failed) == 0 &&
           std::ranges::none_of(run.series, [&](const Series& series) {
             return flags_.selection.filter.matches(series.name);
           });
  });
}

}  // namespace graphbench::cli
