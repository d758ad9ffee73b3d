#include "bench/process/supervisor.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <deque>

#include "bench/process/process_monitor.h"

namespace graphbench::runner {
namespace {

/// Sleeps until `wake` or until one of the monitors has something to do, and lets each take a step.
void wait_and_step(const std::vector<ProcessMonitor*>& monitors, Interrupts& interrupts,
                   Nanoseconds wake = INT64_MAX) {
  std::vector<pollfd> watched;
  for (const ProcessMonitor* monitor : monitors) {
    monitor->add_descriptors(watched);
    wake = std::min(wake, monitor->wake_time());
  }
  watched.push_back({interrupts.descriptor(), POLLIN, 0});
  const Nanoseconds wait = std::max<Nanoseconds>(wake - monotonic_now(), 0);
  if (poll(watched.data(), watched.size(),
           static_cast<int>((wait + kMillisecond - 1) / kMillisecond)) < 0) {
    if (errno != EINTR) check_system(-1, "poll");
    return;
  }
  for (std::size_t i = 0; i < monitors.size(); ++i) {
    monitors[i]->step(
        std::span(watched).subspan(i * ProcessMonitor::kDescriptors, ProcessMonitor::kDescriptors));
    if (watched.back().revents != 0 && interrupts.received() != 0) monitors[i]->interrupt();
  }
}

/// Runs the client that Supervision::find_client asks for.
class ClientRun {
 public:
  explicit ClientRun(const Supervision& of_server)
      : of_server_(of_server), own_{.phase_timeout = of_server.phase_timeout} {}

  /// Starts the client, stops it or reports its end, whichever is due.
  void follow(ProcessMonitor& server, std::vector<ProcessMonitor*>& active,
              Interrupts& interrupts) {
    if (!of_server_.find_client || has_ended_) return;
    if (!monitor_) {
      const Command* command = server.is_ending() ? nullptr : of_server_.find_client();
      if (command != nullptr) active.push_back(&monitor_.emplace(*command, own_));
    } else if (monitor_->is_over()) {
      has_ended_ = true;
      of_server_.on_client_end(monitor_->finish(interrupts.received()));
      server.poll_now();
    } else if (server.so_far().ending) {
      monitor_->interrupt();
    }
  }

 private:
  const Supervision& of_server_;
  Supervision own_;
  std::optional<ProcessMonitor> monitor_;
  bool has_ended_ = false;
};

}  // namespace

std::vector<Transcript> supervise(const Command& command, const Supervision& supervision,
                                  Interrupts& interrupts) {
  if (interrupts.received() != 0) {
    return std::vector(supervision.partner != nullptr ? 2 : 1,
                       Transcript{.ending = Failure{Failure::Kind::interrupted, "interrupted"}});
  }
  std::deque<ProcessMonitor> monitors;
  if (supervision.partner != nullptr) {
    std::array<int, 2> ends{};
    check_system(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    const std::array<Descriptor, 2> sockets = {Descriptor(ends[0]), Descriptor(ends[1])};
    monitors.emplace_back(command, supervision, sockets[0].get());
    monitors.emplace_back(*supervision.partner, supervision, sockets[1].get());
  }
  while (std::ssize(monitors) < supervision.copies) monitors.emplace_back(command, supervision);
  std::vector<ProcessMonitor*> active;
  active.reserve(monitors.size());
  for (ProcessMonitor& monitor : monitors) active.push_back(&monitor);
  ClientRun client(supervision);
  while (!active.empty()) {
    wait_and_step(active, interrupts);
    client.follow(monitors.front(), active, interrupts);
    std::erase_if(active, [](const ProcessMonitor* monitor) { return monitor->is_over(); });
  }
  std::vector<Transcript> transcripts;
  transcripts.reserve(monitors.size());
  for (ProcessMonitor& monitor : monitors)
    transcripts.push_back(monitor.finish(interrupts.received()));
  return transcripts;
}

Executor make_executor(Interrupts& interrupts) {
  return [&](const Command& command, const Supervision& supervision) {
    return supervise(command, supervision, interrupts);
  };
}

Background::Background(const Command& command, Interrupts& interrupts)
    : interrupts_(interrupts), monitor_(std::make_unique<ProcessMonitor>(command, supervision_)) {}

Background::~Background() = default;

void Background::follow(Nanoseconds timeout,
                        const std::function<bool(const Transcript&)>& is_enough) {
  const Nanoseconds until = monotonic_now() + timeout;
  while (!is_over() && interrupts_.received() == 0) {
    wait_and_step({monitor_.get()}, interrupts_, until);
    if (monotonic_now() >= until || (is_enough && is_enough(so_far()))) return;
  }
}

const Transcript& Background::so_far() const {
  return monitor_->so_far();
}

bool Background::is_over() const {
  return monitor_->is_over();
}

void Background::interrupt() {
  monitor_->interrupt();
}

Transcript Background::stop() {
  interrupt();
  while (!is_over()) wait_and_step({monitor_.get()}, interrupts_);
  return monitor_->finish(0);
}

}  // namespace graphbench::runner
