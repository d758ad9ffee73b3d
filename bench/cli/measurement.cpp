#include "bench/cli/measurement.h"

#include <fmt/format.h>

#include "analysis/formats/audit_json.h"
#include "analysis/formats/output_guard.h"
#include "bench/protocol/external_profiler.h"
#include "bench/targets/source_lines.h"
#include "bench/targets/worker_target.h"
#include "model/privacy.h"
#include "support/credentials.h"
#include "support/display.h"
#include "support/shell_words.h"
#include "support/strings.h"

namespace graphbench::cli {

using runner::Abort;

std::unique_ptr<runner::Target> Measurement::make_target(const runner::Setup& setup,
                                                         const runner::Program& program) {
  if (program.command.empty()) return std::make_unique<runner::WorkerTarget>(setup, execute_);
  return std::make_unique<runner::ProgramTarget>(setup, execute_, program);
}

std::vector<protocol::Row> Measurement::list_rows(const runner::Setup& setup,
                                                  const runner::Program& program) {
  const std::vector<protocol::Row> catalogue = make_target(setup, program)->rows();
  return catalogue.empty() ? catalogue : runner::select_rows(catalogue, flags_.selection);
}

void Measurement::add_variant(std::string label, const runner::Setup& given,
                              runner::Program program, std::vector<protocol::Row> rows,
                              const runner::Destination& destination) {
  Arguments inputs = files_named_by(program.command);
  std::ranges::copy(files_named_by(program.client), std::back_inserter(inputs));
  inputs.insert(inputs.end(), given.replay.files.begin(), given.replay.files.end());
  if (!destination.path.empty()) check_output(destination.path, FileKind::results, inputs);
  std::vector<std::string> required = flags_.selection.profilers;
  // In a sweep, a CUPTI version that cannot be used is a result, and not a usage error.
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
  if (program.command.empty()) {
    run.context[kSuiteKey] = setup.replay.files.empty() ? flags_.selection.suite : "replay";
  } else {
    run.context[kExecutableKey] = program.command.front();
    run.context[kCommandKey] = join_words(program.command);
    if (!program.client.empty()) run.context[kClientKey] = join_words(program.client);
    if (!program.step_range.empty())
      run.context[kStepRangeKey] = Credentials().masked(program.step_range);
    if (program.ready) run.context[kReadyKey] = short_digest(program.ready->expression());
    if (program.is_cold) run.context[kColdKey] = "true";
    program.evidence = std::make_shared<audit::Evidence>();
  }
  run.context[kFilterKey] = flags_.selection.filter.pattern();
  run.context[kStatesKey] = fmt::to_string(fmt::join(flags_.selection.profilers, ","));
  run.user_context = flags_.user_context;
  mask_credentials(run);
  runner::Recorder recorder(std::move(run), destination);
  Context facts = flags_.replay_facts;
  for (const std::string& note : split(facts[kNotesKey], '\n')) recorder.add_note(note);
  facts.erase(kNotesKey);
  recorder.add_facts(facts);
  for (const protocol::Row& row : rows)
    recorder.add_series({.name = row.name, .metric = row.metric});
  variants_.push_back(
      {std::move(label), make_target(setup, program), std::move(rows), std::move(recorder)});
  evidence_.push_back(program.evidence);
}

void Measurement::run(runner::RoundLimit& limit) {
  runner::Scheduler scheduler(variants_, flags_.schedule, limit, progress_);
  scheduler.run();
  finish(scheduler);
}

void Measurement::run_steps(const std::function<void(runner::Scheduler&)>& search) {
  runner::RoundLimit none(std::numeric_limits<int>::max(), 0);
  runner::Scheduler scheduler(variants_, flags_.schedule, none, progress_);
  scheduler.guarded([&] { search(scheduler); });
  finish(scheduler);
}

void Measurement::add_audits() {
  for (std::size_t index = 0; index < variants_.size() && interrupts_.received() == 0; ++index) {
    if (!evidence_[index] || !evidence_[index]->has_run()) continue;
    const Audit audit =
        runner::examine_with_symbols(*evidence_[index], execute_, runner::Extent::stored);
    variants_[index].recorder.set_fact(kAuditKey, audit_fact(audit));
  }
}

void Measurement::finish(runner::Scheduler& scheduler) {
  scheduler.guarded([&] { add_audits(); });
  abort_ = scheduler.finish(interrupts_.received());
  for (const runner::Variant& variant : variants_) {
    const runner::ResultsFile* file = variant.recorder.file();
    if (file != nullptr && !file->earlier_results_text().empty()) say(file->earlier_results_text());
  }
}

bool Measurement::has_results() const {
  return any_run(&Run::has_results);
}

bool Measurement::any_run(const std::function<bool(const Run&)>& holds) const {
  return std::ranges::any_of(
      variants_, [&](const runner::Variant& variant) { return holds(variant.recorder.run()); });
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
  if (variants_.empty() || has_results()) return std::nullopt;
  if (!any_run(&Run::has_outcomes)) {
    progress_.say("every row was skipped, so nothing was measured");
    return kExitNoGpu;
  }
  progress_.say(fmt::format("no row of the program matches the filter '{}'",
                            flags_.selection.filter.pattern()));
  return kExitUsage;
}

}  // namespace graphbench::cli
