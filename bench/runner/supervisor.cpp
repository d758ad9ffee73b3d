#include "bench/runner/supervisor.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "analysis/text.h"
#include "bench/runner/activity.h"
#include "bench/runner/keeper.h"
#include "bench/runner/process_tree.h"

namespace graphbench::runner {
namespace {

constexpr std::size_t kOutputTailBytes = 2048;
constexpr std::size_t kMostEventBytes = 16 << 20;
constexpr Nanoseconds kExitAfterFailure = 5 * kSecond;
constexpr Nanoseconds kShortestKillWait = 2 * kSecond;
constexpr Nanoseconds kLongestKillWait = 10 * kSecond;

class Supervisor {
 public:
  Supervisor(const Command& command, const Supervision& supervision, Interrupts& interrupts)
      : program_(command.arguments.front()),
        supervision_(supervision),
        interrupts_(interrupts),
        tree_(command) {
    begin_phase();
  }

  Transcript run() {
    while (tree_.reports.is_open() || tree_.events.is_open() || tree_.output.is_open()) {
      const bool read_any = wait_and_read();
      // Events come first: if the runner was suspended, the worker may have long moved on.
      if (read_any && !is_killing_) continue;
      if (monotonic_now() >= deadline_) {
        if (is_killing_) break;
        time_out();
      } else if (!is_killing_ && monotonic_now() >= next_look_) {
        look_at_stall();
      }
    }
    transcript_.survived = tree_.reports.is_open();
    if (!has_ending_) end({Ending::Kind::broke_protocol, 0, "its keeper process was killed"});
    // A scheduler signals every process of a job, and that is no crash of the worker's.
    Ending& ending = transcript_.ending;
    if (ending.kind == Ending::Kind::signalled && ending.code == interrupts_.received()) {
      ending.kind = Ending::Kind::interrupted;
    }
    return std::move(transcript_);
  }

 private:
  /// Returns whether events arrived. Other output cannot put the deadline off.
  bool wait_and_read() {
    std::array<pollfd, 4> watched = {{{tree_.events.get(), POLLIN, 0},
                                      {tree_.output.get(), POLLIN, 0},
                                      {tree_.reports.get(), POLLIN, 0},
                                      {interrupts_.descriptor(), POLLIN, 0}}};
    const Nanoseconds wake = is_killing_ ? deadline_ : std::min(deadline_, next_look_);
    const Nanoseconds wait = std::max<Nanoseconds>(wake - monotonic_now(), 0);
    if (poll(watched.data(), watched.size(), static_cast<int>(wait / kMillisecond) + 1) < 0) {
      if (errno != EINTR) check_system(-1, "poll");
      return false;
    }
    if (watched[0].revents != 0) read_events();
    if (watched[1].revents != 0) read_output();
    if (watched[2].revents != 0) read_reports();
    if (watched[3].revents != 0) end({Ending::Kind::interrupted, interrupts_.received()});
    return watched[0].revents != 0;
  }

  static std::string read_or_close(Descriptor& descriptor) {
    std::string bytes = read_some(descriptor.get());
    if (bytes.empty()) descriptor.close();
    return bytes;
  }

  void read_output() {
    std::string& tail = transcript_.output_tail;
    tail += read_or_close(tree_.output);
    tail.erase(0, tail.size() - std::min(tail.size(), kOutputTailBytes));
  }

  void read_events() {
    const std::string bytes = read_or_close(tree_.events);
    if (ignores_events_) return;
    try {
      event_bytes_ += bytes.size();
      if (event_bytes_ > kMostEventBytes) throw protocol::ProtocolError("it sent too many events");
      unparsed_ += bytes;
      for (std::size_t end = 0; (end = unparsed_.find('\n')) != std::string::npos;) {
        accept(protocol::decode(std::string_view(unparsed_).substr(0, end)));
        unparsed_.erase(0, end + 1);
      }
    } catch (const protocol::ProtocolError& error) {
      has_ending_ = false;  // even a clean exit does not make up for it
      end({Ending::Kind::broke_protocol, 0, error.what()});
      ignores_events_ = true;
    }
  }

  void accept(protocol::Event event) {
    if (transcript_.events.empty()) check_hello(event);
    if (std::holds_alternative<protocol::PhaseEntered>(event) ||
        std::holds_alternative<protocol::Done>(event)) {
      begin_phase();
    } else if (std::holds_alternative<protocol::Failure>(event)) {
      deadline_ = std::min(deadline_, monotonic_now() + kExitAfterFailure);
    }
    transcript_.events.push_back(std::move(event));
  }

  static void check_hello(const protocol::Event& event) {
    const auto* hello = std::get_if<protocol::Hello>(&event);
    if (hello == nullptr) throw protocol::ProtocolError("it did not begin with hello");
    if (hello->protocol != protocol::kVersion) {
      throw protocol::ProtocolError(fmt::format("it speaks protocol {}, and this graphbench {}",
                                                hello->protocol, protocol::kVersion));
    }
  }

  // Each report is written at once and is far smaller than a pipe's buffer, so none is split.
  void read_reports() {
    const std::string bytes = read_or_close(tree_.reports);
    for (std::size_t at = 0; at + sizeof(KeeperReport) <= bytes.size();
         at += sizeof(KeeperReport)) {
      KeeperReport report;
      std::memcpy(&report, &bytes[at], sizeof report);
      accept(report);
    }
  }

  void accept(const KeeperReport& report) {
    if (report.kind == KeeperReport::Kind::starting) {
      transcript_.pid = report.value;
      transcript_.began = report.at;
    } else if (report.kind == KeeperReport::Kind::not_started) {
      end({Ending::Kind::not_started, 0,
           fmt::format("cannot start {}: {}", program_, std::strerror(report.value))});
    } else if (WIFSIGNALED(report.value)) {
      end({Ending::Kind::signalled, WTERMSIG(report.value), "", report.at});
    } else {
      end({Ending::Kind::exited, WEXITSTATUS(report.value), "", report.at});
    }
  }

  void begin_phase() {
    if (is_killing_) return;
    phase_began_ = monotonic_now();
    deadline_ = phase_began_ + supervision_.phase_timeout;
    next_look_ = phase_began_ + std::min(kSecond, supervision_.phase_timeout / 2);
    last_activity_.reset();
    activity_.clear();
  }

  /// /proc is read only once a phase is slow, so that a healthy worker is never disturbed.
  void read_stalled_activity() {
    const std::optional<Activity> current = read_activity(transcript_.pid);
    constexpr Nanoseconds kEnoughTicks = 50 * kMillisecond;
    if (current && last_activity_ && current->at.wall - last_activity_->at.wall >= kEnoughTicks) {
      activity_ = describe_activity(*last_activity_, *current);
    }
    last_activity_ = current;
  }

  void look_at_stall() {
    read_stalled_activity();
    next_look_ = monotonic_now() + kSecond;
    if (!activity_.empty() && supervision_.on_stall) {
      supervision_.on_stall({transcript_.position(), monotonic_now() - phase_began_, activity_});
    }
  }

  void time_out() {
    if (activity_.empty()) read_stalled_activity();
    end({Ending::Kind::timed_out, 0,
         fmt::format("timed out after {}{}{}",
                     duration_text(static_cast<double>(supervision_.phase_timeout)),
                     activity_.empty() ? "" : ", ", activity_)});
    // What it says between now and its death must not move the blame to another phase.
    ignores_events_ = true;
  }

  /// The first ending stands. Any ending starts the killing of whatever is left.
  void end(Ending ending) {
    if (!has_ending_) {
      if (ending.at.wall == 0) ending.at.wall = monotonic_now();
      transcript_.ending = std::move(ending);
      has_ending_ = true;
    }
    if (is_killing_) return;
    is_killing_ = true;
    tree_.kill();
    deadline_ = monotonic_now() +
                std::clamp(supervision_.phase_timeout, kShortestKillWait, kLongestKillWait);
  }

  std::string program_;
  const Supervision& supervision_;
  Interrupts& interrupts_;
  ProcessTree tree_;
  Transcript transcript_;

  std::string unparsed_;
  std::size_t event_bytes_ = 0;
  bool ignores_events_ = false;
  bool has_ending_ = false;
  bool is_killing_ = false;

  Nanoseconds phase_began_ = 0;
  Nanoseconds deadline_ = 0;
  Nanoseconds next_look_ = 0;
  std::optional<Activity> last_activity_;
  std::string activity_;
};

}  // namespace

Transcript supervise(const Command& command, const Supervision& supervision,
                     Interrupts& interrupts) {
  if (const int signal = interrupts.received()) {
    return {.ending = {Ending::Kind::interrupted, signal}};
  }
  return Supervisor(command, supervision, interrupts).run();
}

}  // namespace graphbench::runner
