#include "bench/targets/program_traces.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <limits>

#include "analysis/trace/start.h"
#include "bench/process/activity.h"
#include "bench/protocol/tap.h"
#include "support/credentials.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/write_errors.h"

namespace graphbench::runner {
namespace {

constexpr const char* kTraceTitle = "the trace of the program's CUDA calls";

bool is_running(int pid) {
  const std::optional<Activity> activity = read_activity(pid);
  return activity && activity->state != 'Z';
}

}  // namespace

ProgramTraces::ProgramTraces(trace::ReducerOptions options, std::filesystem::path kept_in)
    : options_(std::move(options)), kept_in_(std::move(kept_in)) {
  const std::filesystem::path marker = folder() / protocol::tap_error_file(0);
  const Descriptor file(open(marker.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.is_open()) fail_to_write_temporary(kTraceTitle, errno);
}

void ProgramTraces::find_new_processes() {
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    const std::string name = entry.path().filename();
    if (name.starts_with(protocol::kTapErrorPrefix) && name != protocol::tap_error_file(0))
      fail_to_write_temporary(kTraceTitle,
                              std::stoi(name.substr(protocol::kTapErrorPrefix.size())));
    if (!name.starts_with(protocol::kTraceFilePrefix) || processes_.contains(entry.path()) ||
        entry.file_size() != sizeof(protocol::TraceBuffer))
      continue;
    const Descriptor file(check_system(open(entry.path().c_str(), O_RDWR | O_CLOEXEC), "open"));
    processes_.try_emplace(entry.path(), file, options_);
  }
}

void ProgramTraces::take_until(Nanoseconds until) {
  find_new_processes();
  for (auto& [path, process] : processes_) {
    const TraceReader::Batch batch = process.reader.take(until);
    for (const std::string& note : batch.notes) process.reducer.add_note(note);
    for (const ThreadEvent& event : batch.events) process.reducer.add(event);
    if (!kept_in_.empty()) keep(process, batch);
  }
}

void ProgramTraces::keep(Process& process, const TraceReader::Batch& batch) const {
  const std::filesystem::path path = kept_in_ / fmt::format("{}.txt", process.reader.state().pid);
  if (!process.kept.is_open()) process.kept.open(path, std::ios::app);
  for (std::string note : batch.notes) {
    std::ranges::replace(note, '\n', ' ');
    process.kept << "# " << printable(Credentials().masked(note)) << '\n';
  }
  for (const ThreadEvent& event : batch.events) {
    process.kept << fmt::format("{} {} {} {} {} {} {} {} {} {}\n", event.began, event.took(),
                                event.info().name, event.subject, event.object, event.amount,
                                event.detail, event.result, event.flags, event.thread);
  }
  if (!process.kept.flush()) throw UsageError("--keep-traces: cannot write " + path.string());
}

void ProgramTraces::begin_steps_at(Nanoseconds ready, Nanoseconds lag) {
  refresh();
  for (auto& [path, process] : processes_) process.reducer.begin_steps_at(ready, lag);
}

std::vector<trace::ProcessSummary> ProgramTraces::finish() {
  take_until(std::numeric_limits<Nanoseconds>::max());
  std::vector<trace::ProcessSummary> summaries;
  summaries.reserve(processes_.size());
  for (auto& [path, process] : processes_)
    summaries.push_back(process.reducer.finish(process.reader.state()));
  return summaries;
}

std::vector<ProgramTraces::CallInFlight> ProgramTraces::calls_in_flight() const {
  std::vector<CallInFlight> calls;
  for (const auto& [path, process] : processes_) {
    const trace::ProcessState& state = process.reader.state();
    if (state.in_flight.empty() || !is_running(state.pid)) continue;
    for (const trace::CallInFlight& call : state.in_flight)
      calls.push_back({state.pid, call.event});
  }
  return calls;
}

std::set<int> ProgramTraces::ended_processes() const {
  std::set<int> pids;
  for (const auto& [path, process] : processes_) {
    if (const int pid = process.reader.state().pid; !is_running(pid)) pids.insert(pid);
  }
  return pids;
}

bool ProgramTraces::has_call_from_before(Nanoseconds moment) const {
  return std::ranges::any_of(calls_in_flight(),
                             [&](const CallInFlight& call) { return call.event.began < moment; });
}

std::optional<ProgramTraces::CallInFlight> ProgramTraces::oldest_call() const {
  const std::vector<CallInFlight> calls = calls_in_flight();
  if (calls.empty()) return std::nullopt;
  return std::ranges::min(calls, {}, [](const CallInFlight& each) {
    return std::pair(!is_startup_call(each.event.phase()), each.event.began);
  });
}

void ProgramTraces::find_phase(PhaseStatus& status) const {
  status.position.phase = kBeforeDriverPhase;
  if (const auto call = oldest_call(); call && is_startup_call(call->event.phase())) {
    status = {
        call->pid, {trace::phase_of(call->event.phase())}, monotonic_now() - call->event.began};
    return;
  }
  Nanoseconds latest = 0;
  for (const auto& [path, process] : processes_) {
    const Nanoseconds last = process.reducer.progress().last_startup_call;
    if (last <= latest) continue;
    latest = last;
    status = {process.reader.state().pid, {kRestPhase}, monotonic_now() - last};
  }
}

}  // namespace graphbench::runner
