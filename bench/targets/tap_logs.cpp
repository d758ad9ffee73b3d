#include "bench/targets/tap_logs.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "bench/process/activity.h"
#include "model/program.h"
#include "support/strings.h"
#include "support/write_errors.h"

namespace graphbench::runner {
namespace {

using protocol::Call;
using protocol::ProcessLog;

constexpr const char* kLogsTitle = "the log of the program's CUDA calls";

Clocks at_least_zero(const Clocks& clocks) {
  return {std::max<Nanoseconds>(clocks.wall, 0), std::max<Nanoseconds>(clocks.user, 0),
          std::max<Nanoseconds>(clocks.system, 0)};
}

const Clocks& time_in(const ProcessLog& log, Call phase) {
  return log.phases.at(static_cast<std::size_t>(phase));
}

bool is_alive(const ProcessLog& log) {
  const std::optional<Activity> activity = read_activity(log.pid);
  return activity && activity->state != 'Z';
}

}  // namespace

TapLogs::TapLogs() {
  const std::filesystem::path marker = folder() / protocol::tap_error_file(0);
  const Descriptor file(open(marker.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.is_open()) fail_to_write_temporary(kLogsTitle, errno);
}

void TapLogs::refresh() {
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    const std::string name = entry.path().filename();
    if (name.starts_with(protocol::kTapErrorPrefix) && name != protocol::tap_error_file(0))
      fail_to_write_temporary(kLogsTitle, std::stoi(name.substr(protocol::kTapErrorPrefix.size())));
    if (!name.starts_with(protocol::kTapLogPrefix) || files_.contains(entry.path()) ||
        entry.file_size() != sizeof(ProcessLog))
      continue;
    const Descriptor file(check_system(open(entry.path().c_str(), O_RDWR | O_CLOEXEC), "open"));
    logs_.push_back(
        files_.try_emplace(entry.path(), file, sizeof(ProcessLog)).first->second.as<ProcessLog>());
  }
}

void TapLogs::finish() {
  refresh();
  for (ProcessLog* log : logs_) {
    for (protocol::ThreadLog& thread : log->threads) {
      if (thread.pending_count > 0) log->add_pending_launches(thread);
    }
  }
}

std::vector<Rank> TapLogs::ranks() const {
  const bool any_has_context = std::ranges::any_of(logs_, &ProcessLog::has_context);
  std::vector<Rank> ranks;
  std::set<int> given;
  for (ProcessLog* log : logs_) {
    if (any_has_context ? !log->has_context : log->driver_entered.wall == 0) continue;
    ranks.push_back({log->rank, log});
    if (log->rank >= 0) given.insert(log->rank);
  }
  if (given.size() == ranks.size()) {
    std::ranges::sort(ranks, {}, &Rank::number);
    return ranks;
  }
  // Processes start in the same order in each run, but race to the driver.
  std::ranges::sort(ranks, {}, [](const Rank& rank) {
    return std::pair(rank.log->pid, rank.log->driver_entered.wall);
  });
  for (int number = 0; Rank & rank : ranks) rank.number = number++;
  return ranks;
}

const ProcessLog* TapLogs::busiest(Nanoseconds now) const {
  const auto time_in_driver = [&](const ProcessLog* each) {
    const ProcessLog& log = *each;
    const protocol::ThreadLog* call = startup_call_in_flight(log);
    return std::pair(log.driver_entered.wall != 0,
                     (call != nullptr ? now - call->began : 0) + time_in(log, Call::init).wall +
                         time_in(log, Call::context).wall + time_in(log, Call::module).wall);
  };
  const auto found = std::ranges::max_element(logs_, {}, time_in_driver);
  return found != logs_.end() && time_in_driver(*found).first ? *found : nullptr;
}

std::optional<TapLogs::CallInFlight> TapLogs::oldest_call() const {
  std::vector<CallInFlight> calls;
  for (ProcessLog* log : logs_) {
    for (const protocol::ThreadLog& thread : log->threads) {
      const CallInFlight call{log->pid, thread.in_flight, thread.began};
      if (call.call != Call::none && is_alive(*log)) calls.push_back(call);
    }
  }
  if (calls.empty()) return std::nullopt;
  return std::ranges::min(calls, {}, [](const CallInFlight& each) {
    return std::pair(!is_startup_call(each.call), each.began);
  });
}

void TapLogs::find_phase(PhaseStatus& status) const {
  status.position.phase = kBeforeDriverPhase;
  if (const auto call = oldest_call(); call && is_startup_call(call->call)) {
    status = {call->pid, {phase_of(call->call)}, monotonic_now() - call->began};
    return;
  }
  const auto latest = std::ranges::max_element(logs_, {}, &ProcessLog::last_startup_call);
  if (latest == logs_.end() || (*latest)->last_startup_call == 0) return;
  status = {(*latest)->pid, {kRestPhase}, monotonic_now() - (*latest)->last_startup_call};
}

const char* phase_of(Call call) {
  static const std::map<Call, const char*> phases = {{Call::attach, kAttachPhase},
                                                     {Call::init, kCuInitPhase},
                                                     {Call::context, kContextPhase},
                                                     {Call::module, kModulePhase},
                                                     {Call::begin_capture, kCaptureCase},
                                                     {Call::end_capture, kCaptureCase},
                                                     {Call::instantiate, kInstantiateCase},
                                                     {Call::launch, kLaunchCallCase},
                                                     {Call::update, kUpdateCase}};
  return phases.contains(call) ? phases.at(call) : kRestPhase;
}

const protocol::ThreadLog* startup_call_in_flight(const ProcessLog& log) {
  const auto* found = std::ranges::find_if(
      log.threads, [](const protocol::ThreadLog& each) { return is_startup_call(each.in_flight); });
  return found != log.threads.end() ? found : nullptr;
}

const char* startup_phase_at_end(const ProcessLog& log) {
  const protocol::ThreadLog* thread = startup_call_in_flight(log);
  return phase_of(thread != nullptr ? thread->in_flight : log.failed_start);
}

// A program that overwrote its log must not make the runner read past it.
std::span<const protocol::GraphLog> graphs_of(const ProcessLog& log) {
  return std::span(log.graphs)
      .first(1 + std::min<std::size_t>(log.graph_count, ProcessLog::kMostGraphs));
}

ProcessStart describe_process(const Rank& rank, const Transcript& transcript) {
  const ProcessLog& log = *rank.log;
  ProcessStart start{.rank = rank.number,
                     .is_launched_rank = log.rank == rank.number,
                     .pid = log.pid,
                     .before_driver = log.driver_entered.wall - transcript.began.wall,
                     .init = time_in(log, Call::init).wall,
                     .context = time_in(log, Call::context).wall,
                     .module_load = time_in(log, Call::module).wall,
                     .capture = log.captures.total,
                     .captures = log.captures.count,
                     .modules = log.code.modules,
                     .module_bytes = log.code.module_bytes,
                     .libraries = log.code.libraries,
                     .library_bytes = log.code.library_bytes,
                     .framework = std::string(log.code.framework.view())};
  if (log.context_made != 0) start.ready = log.context_made - transcript.began.wall;
  for (const protocol::GraphLog& graph : graphs_of(log)) {
    start.instantiate += graph.instantiate.total;
    start.instantiations += graph.instantiate.count;
  }
  return start;
}

void add_phases(const ProcessLog& log, const Transcript& transcript, JobResult& result) {
  result.pid = log.pid;
  for (const std::string& line : split(log.facts.view(), '\n')) {
    if (const std::size_t equals = line.find('='); equals != std::string::npos)
      result.facts.emplace(line.substr(0, equals), line.substr(equals + 1));
  }
  const auto add = [&](const char* phase, const Clocks& took) {
    result.phases.emplace_back(phase);
    result.phase_times[phase] = at_least_zero(took);
  };
  // A process that the command started has CPU clocks of its own.
  const Clocks exec = log.pid == transcript.pid ? transcript.began : Clocks{transcript.began.wall};
  add(kBeforeDriverPhase, log.driver_entered - exec);
  Nanoseconds rest = transcript.ended.wall - log.driver_entered.wall;
  for (const Call phase : {Call::attach, Call::init, Call::context, Call::module}) {
    if (time_in(log, phase).wall == 0) continue;
    add(phase_of(phase), time_in(log, phase));
    rest -= time_in(log, phase).wall;
  }
  // The time of a call that never returned is not part of the rest.
  if (!result.failure || !result.failure->was_stopped() || startup_call_in_flight(log) == nullptr)
    add(kRestPhase, {rest});
}

}  // namespace graphbench::runner
