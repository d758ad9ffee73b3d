#include "bench/targets/tap_logs.h"

#include <fcntl.h>

#include <algorithm>

#include "bench/process/activity.h"

namespace graphbench::runner {
namespace {

Clocks at_least_zero(const Clocks& clocks) {
  return {std::max<Nanoseconds>(clocks.wall, 0), std::max<Nanoseconds>(clocks.user, 0),
          std::max<Nanoseconds>(clocks.system, 0)};
}

}  // namespace

void TapLogs::ProcessLog::accept(const protocol::Event& event) {
  if (const auto* entered = std::get_if<protocol::Milestone>(&event)) {
    if (!loaded) loaded = entered->at;
    in_progress = *entered;
    last_entry = entered->at.wall;
  } else if (const auto* span = std::get_if<protocol::Span>(&event)) {
    totals[span->phase] = totals[span->phase] + span->took;
    if (in_progress && in_progress->phase == span->phase) {
      last_entry += span->took.wall;
      in_progress.reset();
    }
  } else if (const auto* some = std::get_if<protocol::Facts>(&event)) {
    facts.insert(some->facts.begin(), some->facts.end());
  }
}

Nanoseconds TapLogs::ProcessLog::time_in_driver(Nanoseconds now) const {
  Nanoseconds time = in_progress ? now - in_progress->at.wall : 0;
  for (const auto& [phase, took] : totals) time += phase == kAttachPhase ? 0 : took.wall;
  return time;
}

void TapLogs::catch_up() {
  for (const int pid : numbered_entries(folder())) {
    ProcessLog& log = logs_[pid];
    if (!log.file.is_open()) {
      log.file = Descriptor(check_system(
          open((folder() / std::to_string(pid)).c_str(), O_RDONLY | O_CLOEXEC), "open"));
    }
    for (std::string more; !(more = read_some(log.file.get())).empty();) {
      log.unparsed += more;
      while (const auto event = protocol::take_event(log.unparsed)) log.accept(*event);
    }
  }
}

void TapLogs::find_phase(PhaseStatus& status) {
  catch_up();
  const auto latest = std::ranges::max_element(logs_, {}, [](const auto& entry) {
    const bool is_alive = read_activity(entry.first).has_value();
    return std::pair(is_alive && entry.second.in_progress, entry.second.last_entry);
  });
  status.position.phase = kBeforeDriverPhase;
  if (latest == logs_.end() || !latest->second.loaded) return;
  const ProcessLog& log = latest->second;
  const bool is_in_call = log.in_progress && read_activity(latest->first);
  status = {latest->first,
            {is_in_call ? log.in_progress->phase : kRestPhase},
            monotonic_now() - log.last_entry};
}

void TapLogs::add_phases(const Transcript& transcript, JobResult& result) {
  catch_up();
  const Clocks& end = transcript.ended;
  const auto busiest = std::ranges::max_element(
      logs_, {}, [&](const auto& entry) { return entry.second.time_in_driver(end.wall); });
  // Only a program that was stopped is known to have been in the phase last polled.
  const bool ended_itself = result.failure && !result.failure->was_stopped();
  if (ended_itself) result.failure->phase = kBeforeDriverPhase;
  if (busiest == logs_.end() || !busiest->second.loaded) return;

  ProcessLog& log = busiest->second;
  if (ended_itself) result.failure->phase = log.in_progress ? log.in_progress->phase : kRestPhase;
  result.pid = busiest->first;
  result.facts = log.facts;
  const auto add = [&](const char* phase, const Clocks& took) {
    result.phases.emplace_back(phase);
    result.phase_times[phase] = at_least_zero(took);
  };
  add(kBeforeDriverPhase, *log.loaded - transcript.began);
  Nanoseconds rest = end.wall - log.loaded->wall;
  for (const char* phase : {kAttachPhase, kCuInitPhase, kContextPhase, kModulePhase}) {
    if (!log.totals.contains(phase)) continue;
    add(phase, log.totals[phase]);
    rest -= log.totals[phase].wall;
  }
  // The time of a call that never returned is not part of the rest.
  const bool was_stopped_in_call = result.failure && !ended_itself && log.in_progress &&
                                   result.failure->phase == log.in_progress->phase;
  if (!was_stopped_in_call) add(kRestPhase, {rest});
}

}  // namespace graphbench::runner
