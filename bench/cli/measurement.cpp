#include "bench/cli/measurement.h"

#include <fmt/format.h>

#include "analysis/text.h"
#include "bench/protocol/external_profiler.h"
#include "bench/runner/host_facts.h"
#include "bench/runner/tools/discovery.h"
#include "support/profiler_states.h"

namespace graphbench::cli {

using runner::Stop;

Measurement::Measurement(const MeasureFlags& flags)
    : flags_(flags),
      execute_([this](const runner::Command& command, const runner::Supervision& supervision) {
        return runner::supervise(command, supervision, interrupts_);
      }) {}

std::vector<protocol::Row> Measurement::list_rows(const runner::Setup& setup) {
  const std::vector<protocol::Row> catalogue = runner::read_catalogue(setup, execute_);
  return catalogue.empty() ? catalogue : runner::select_rows(catalogue, flags_.selection);
}

void Measurement::add_side(std::string label, const runner::Setup& given,
                           std::vector<protocol::Row> rows,
                           const runner::Destination& destination) {
  const runner::Setup setup =
      runner::with_profilers(given, rows, flags_.selection.profilers, execute_);
  Run run = runner::describe_host(setup);
  if (const auto profiler = protocol::find_external_profiler(runner::worker_environment(setup))) {
    run.context["external_profiler"] = *profiler;
    run.context[kNotesKey] = printable(
        fmt::format("the workers run under {}, so their state is {}, and no other can be had",
                    *profiler, kExternalProfiler));
    say(label + run.context[kNotesKey]);
  }
  run.context["graphbench_suite"] = flags_.selection.suite;
  run.context["graphbench_filter"] = flags_.selection.filter.pattern();
  run.user_context = flags_.user_context;
  for (const protocol::Row& row : rows) run.series.push_back({row.name});
  sides_.push_back(
      {std::move(label), setup, std::move(rows), runner::Recorder(std::move(run), destination)});
}

void Measurement::run(const std::function<void(runner::Campaign&)>& extend) {
  runner::Campaign campaign(sides_, flags_.schedule, execute_, progress_);
  campaign.run_scheduled_rounds();
  if (extend) extend(campaign);
  if (const int signal = interrupts_.received()) campaign.interrupt(signal);
  campaign.finish();
  stop_ = campaign.stop();
}

bool Measurement::never_began() const {
  return stop_ && stop_->is_before_measuring();
}

std::optional<int> Measurement::overriding_status() {
  if (never_began() || (stop_ && stop_->kind == Stop::Kind::unwritable)) {
    progress_.say(stop_->message);
    return stop_->kind == Stop::Kind::no_gpu ? kExitNoGpu : kExitUsage;
  }
  if (const int signal = interrupts_.received()) return kExitSignalBase + signal;
  const auto all_skipped = [](const runner::Side& side) {
    const Run& run = side.recorder.run();
    return run.count(Outcome::measured) + run.count(Outcome::failed) == 0;
  };
  if (!sides_.empty() && std::ranges::all_of(sides_, all_skipped)) {
    progress_.say("every row was skipped, so nothing was measured");
    return kExitNoGpu;
  }
  return std::nullopt;
}

}  // namespace graphbench::cli
