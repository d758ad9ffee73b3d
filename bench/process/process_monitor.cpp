#include "bench/process/process_monitor.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "support/display.h"

namespace graphbench::runner {
namespace {

constexpr std::size_t kMostEventBytes = 64 << 20;
constexpr Nanoseconds kExitAfterFailure = 5 * kSecond;
constexpr Nanoseconds kShortestKillWait = 2 * kSecond;
constexpr Nanoseconds kLongestKillWait = 10 * kSecond;
/// This much more output is kept than is reported, so that a credential which begins just before
/// the reported part is still recognised.
constexpr std::size_t kOutputMargin = 16 << 10;

Credentials credentials_of(const Command& command) {
  Credentials credentials;
  for (const auto& [name, value] : command.environment) credentials.learn_variable(name, value);
  credentials.learn_command(command.arguments);
  return credentials;
}

}  // namespace

ProcessMonitor::ProcessMonitor(const Command& command, const Supervision& supervision, int partner)
    : program_(command.arguments.front()),
      supervision_(supervision),
      credentials_(credentials_of(command)),
      tree_(command, partner) {
  transcript_.sends_events = command.sends_events;
  begin_phase();
}

bool ProcessMonitor::is_over() const {
  return has_given_up_ ||
         !(tree_.reports.is_open() || tree_.events.is_open() || tree_.output.is_open());
}

Nanoseconds ProcessMonitor::wake_time() const {
  return is_killing_ ? deadline_ : std::min({deadline_, next_stall_check_, next_poll_, next_look_});
}

void ProcessMonitor::add_descriptors(std::vector<pollfd>& watched) const {
  for (const Descriptor* descriptor : {&tree_.events, &tree_.output, &tree_.reports}) {
    watched.push_back({descriptor->get(), POLLIN, 0});
  }
}

void ProcessMonitor::step(std::span<const pollfd> ready) {
  if (ready[0].revents != 0) read_events();
  if (ready[1].revents != 0) read_output();
  if (ready[2].revents != 0) read_reports();
  // Events come first: if the runner was suspended, the worker may have long moved on.
  if (ready[0].revents != 0 && !is_killing_) return;
  if (is_killing_) {
    if (monotonic_now() < deadline_) return;
    has_given_up_ = !std::exchange(spares_tool_, false);
    kill_tree();
    return;
  }
  if (monotonic_now() >= next_look_) next_look_ = supervision_.look(transcript_.pid);
  if (monotonic_now() >= std::min(next_poll_, deadline_)) poll_phase();
  if (is_killing_) return;
  if (monotonic_now() >= deadline_) {
    time_out();
  } else if (monotonic_now() >= next_stall_check_) {
    check_for_stall();
  }
}

PhaseStatus ProcessMonitor::status() const {
  return {found_pid_ != 0 ? found_pid_ : worker_pid(), transcript_.position,
          monotonic_now() - phase_began_, activity_};
}

void ProcessMonitor::poll_phase() {
  next_poll_ = monotonic_now() + supervision_.poll_interval;
  if (supervision_.find_phase) {
    PhaseStatus found{.pid = transcript_.pid, .elapsed = monotonic_now() - phase_began_};
    supervision_.find_phase(found);
    found_pid_ = found.pid;
    transcript_.position = found.position;
    phase_began_ = monotonic_now() - found.elapsed;
    deadline_ = phase_began_ + supervision_.phase_timeout;
  }
  if (supervision_.on_poll && !supervision_.on_poll(status())) interrupt();
}

Transcript ProcessMonitor::finish(int signal) {
  transcript_.survived = tree_.reports.is_open();
  if (!has_ending_) end(Failure{Failure::Kind::error, "its reaper process was killed"});
  // A job scheduler signals every process of a job. A worker that died of the same signal as the
  // runner got was interrupted, and did not crash.
  if (transcript_.ended_by(Failure::Kind::crash) && transcript_.code == signal)
    transcript_.ending = {Failure::Kind::interrupted, "interrupted"};
  transcript_.output_tail = credentials_.masked_output(output_, supervision_.output_bytes);
  return std::move(transcript_);
}

std::string ProcessMonitor::read_or_close(Descriptor& descriptor) {
  std::string bytes;
  try {
    bytes = read_some(descriptor.get());
  } catch (const std::system_error& error) {
    // Reading a terminal fails with EIO once its other end has closed, which means end of file.
    if (error.code() != std::errc::io_error) throw;
  }
  if (bytes.empty()) descriptor.close();
  return bytes;
}

void ProcessMonitor::read_output() {
  for (const char byte : read_or_close(tree_.output)) {
    // A tool's progress bar rewrites one line, and must not push the worker's last lines out.
    if (output_.ends_with('\r') && byte != '\n') output_.erase(output_.rfind('\n') + 1);
    output_ += byte;
    if (supervision_.on_line) add_to_line(byte);
  }
  const std::size_t kept = supervision_.output_bytes + kOutputMargin;
  output_.erase(0, output_.size() - std::min(output_.size(), kept));
}

void ProcessMonitor::add_to_line(char byte) {
  constexpr std::size_t kLongestLine = 64 << 10;
  if (byte == '\n' || byte == '\r') {
    if (!line_.empty()) supervision_.on_line(std::exchange(line_, ""));
  } else if (line_.size() < kLongestLine) {
    line_ += byte;
  }
}

void ProcessMonitor::read_events() {
  const std::string bytes = read_or_close(tree_.events);
  if (ignores_events_) return;
  try {
    event_bytes_ += bytes.size();
    if (event_bytes_ > kMostEventBytes) throw protocol::ProtocolError("it sent too many events");
    unparsed_ += bytes;
    while (auto event = protocol::take_event(unparsed_)) accept(std::move(*event));
  } catch (const protocol::ProtocolError& error) {
    has_ending_ = false;  // a protocol error replaces even a clean exit
    end(Failure{Failure::Kind::error, error.what()});
    ignores_events_ = true;
  }
}

void ProcessMonitor::accept(protocol::Event event) {
  if (transcript_.events.empty()) check_hello(event);
  const auto* entered = std::get_if<protocol::PhaseEntered>(&event);
  if (entered != nullptr || std::holds_alternative<protocol::Done>(event)) {
    transcript_.position = entered != nullptr ? *entered : protocol::PhaseEntered{kExitPhase};
    begin_phase();
  } else if (auto* failure = std::get_if<Failure>(&event)) {
    failure->detail = credentials_.masked(failure->detail);
    deadline_ = std::min(deadline_, monotonic_now() + kExitAfterFailure);
  }
  transcript_.events.push_back(std::move(event));
}

void ProcessMonitor::check_hello(const protocol::Event& event) {
  const auto* hello = std::get_if<protocol::Hello>(&event);
  if (hello == nullptr) throw protocol::ProtocolError("it did not begin with hello");
  if (hello->protocol != protocol::kVersion) {
    throw protocol::ProtocolError(
        fmt::format("it is of another release, so rebuild it with this one: it speaks protocol {}, "
                    "and this graphbench {}",
                    hello->protocol, protocol::kVersion));
  }
}

// Each report is written at once and is far smaller than a pipe's buffer, so none is split.
void ProcessMonitor::read_reports() {
  const std::string bytes = read_or_close(tree_.reports);
  for (std::size_t at = 0; at + sizeof(ReaperReport) <= bytes.size(); at += sizeof(ReaperReport)) {
    ReaperReport report;
    std::memcpy(&report, &bytes[at], sizeof report);
    accept(report);
  }
}

void ProcessMonitor::accept(const ReaperReport& report) {
  if (report.kind == ReaperReport::Kind::starting) {
    transcript_.pid = report.value;
    transcript_.began = report.at;
    if (supervision_.look) next_look_ = report.at.wall;
  } else if (report.kind == ReaperReport::Kind::killed) {
    transcript_.killed.push_back(report.value);
  } else if (report.kind == ReaperReport::Kind::not_started) {
    end(Failure{Failure::Kind::error,
                fmt::format("cannot start {}: {}", program_, std::strerror(report.value))});
  } else if (WIFSIGNALED(report.value)) {
    const int signal = WTERMSIG(report.value);
    end(Failure{Failure::Kind::crash, signal_name(signal)}, signal, report.at);
  } else if (const int status = WEXITSTATUS(report.value); status != 0) {
    end(Failure{Failure::Kind::exit, fmt::format("status {}", status)}, status, report.at);
  } else {
    end(std::nullopt, 0, report.at);
  }
}

void ProcessMonitor::begin_phase() {
  if (is_killing_) return;
  phase_began_ = monotonic_now();
  deadline_ = phase_began_ + supervision_.phase_timeout;
  next_stall_check_ = phase_began_ + std::min(kSecond, supervision_.phase_timeout / 2);
  const bool polls = supervision_.on_poll || supervision_.find_phase;
  next_poll_ = polls ? phase_began_ + supervision_.poll_interval : deadline_;
  last_activity_.reset();
  activity_.clear();
}

int ProcessMonitor::worker_pid() const {
  const auto* hello = transcript_.find<protocol::Hello>();
  return hello != nullptr ? hello->pid : transcript_.pid;
}

void ProcessMonitor::read_stalled_activity() {
  const std::optional<Activity> current = read_activity(status().pid);
  if (current && last_activity_ && current->pid != last_activity_->pid) last_activity_.reset();
  constexpr Nanoseconds kEnoughTicks = 50 * kMillisecond;
  if (current && last_activity_ && current->at.wall - last_activity_->at.wall >= kEnoughTicks) {
    activity_ = describe_activity(*last_activity_, *current);
  }
  last_activity_ = current;
}

void ProcessMonitor::check_for_stall() {
  read_stalled_activity();
  next_stall_check_ = monotonic_now() + kSecond;
  const bool is_slow =
      !activity_.empty() && (!supervision_.find_phase || status().elapsed >= kSecond);
  if (is_slow && supervision_.on_stall) supervision_.on_stall(status());
}

void ProcessMonitor::time_out() {
  if (activity_.empty()) read_stalled_activity();
  end(Failure{Failure::Kind::timeout,
              fmt::format("timed out after {}{}{}",
                          duration_text(static_cast<double>(supervision_.phase_timeout)),
                          activity_.empty() ? "" : ", ", activity_)});
  // An event that it sends before it dies must not change the phase of the failure.
  ignores_events_ = true;
}

void ProcessMonitor::end(std::optional<Failure> ending, int code, const Clocks& at) {
  if (!std::exchange(has_ending_, true)) {
    transcript_.ending = std::move(ending);
    transcript_.code = code;
    transcript_.ended = at;
  }
  if (is_killing_) return;
  is_killing_ = true;
  // Under a tool only the worker is killed at first, so that the tool can save its trace and remove
  // its own files.
  spares_tool_ = worker_pid() != transcript_.pid && tree_.kill_member(worker_pid());
  kill_tree();
}

void ProcessMonitor::kill_tree() {
  if (!spares_tool_) tree_.kill();
  deadline_ =
      monotonic_now() + std::clamp(supervision_.phase_timeout, kShortestKillWait, kLongestKillWait);
}

}  // namespace graphbench::runner
