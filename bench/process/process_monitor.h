#pragma once

#include <poll.h>

#include <span>

#include "bench/process/activity.h"
#include "bench/process/process_tree.h"
#include "bench/process/reaper.h"
#include "bench/process/supervisor.h"
#include "support/credentials.h"

namespace graphbench::runner {

/// Follows one process tree for the supervisor's loop: its events, its output and its deadline.
class ProcessMonitor {
 public:
  static constexpr std::size_t kDescriptors = 3;

  ProcessMonitor(const Command& command, const Supervision& supervision, int partner = -1);

  [[nodiscard]] bool is_over() const;
  [[nodiscard]] bool is_ending() const { return is_killing_; }
  [[nodiscard]] Nanoseconds wake_time() const;
  void add_descriptors(std::vector<pollfd>& watched) const;
  /// `ready` holds the entries that add_descriptors() added, after poll has filled them in.
  void step(std::span<const pollfd> ready);
  [[nodiscard]] const Transcript& so_far() const { return transcript_; }

  void poll_now() { next_poll_ = monotonic_now(); }
  void interrupt() { end(Failure{Failure::Kind::interrupted, "interrupted"}); }

  /// `signal` is the one that interrupted the runner, if any.
  Transcript finish(int signal);

 private:
  static std::string read_or_close(Descriptor& descriptor);
  void read_output();
  void add_to_line(char byte);
  void read_events();
  void accept(protocol::Event event);
  static void check_hello(const protocol::Event& event);
  void read_reports();
  void accept(const ReaperReport& report);
  void begin_phase();
  /// The pid that the worker sent in its hello. Under a tool, it is not the pid that was started.
  [[nodiscard]] int worker_pid() const;
  [[nodiscard]] PhaseStatus status() const;
  void poll_phase();
  /// /proc is read only once a phase is slow, so that a healthy worker is never disturbed.
  void read_stalled_activity();
  void check_for_stall();
  void time_out();
  /// Records how the process ended, unless that is known already, and starts to kill what is left.
  void end(std::optional<Failure> ending, int code = 0, const Clocks& at = {monotonic_now()});
  void kill_tree();

  std::string program_;
  const Supervision& supervision_;
  /// This comes before `tree_`, so that learning credentials takes no CPU from the running process.
  Credentials credentials_;
  ProcessTree tree_;
  Transcript transcript_;

  /// The end of the output, with its credentials still in it.
  std::string output_;
  /// The unfinished last line of the output. It is kept only if the supervision has `on_line`.
  std::string line_;
  std::string unparsed_;
  std::size_t event_bytes_ = 0;
  bool ignores_events_ = false;
  bool has_ending_ = false;
  bool is_killing_ = false;
  bool spares_tool_ = false;
  bool has_given_up_ = false;

  Nanoseconds phase_began_ = 0;
  Nanoseconds deadline_ = 0;
  Nanoseconds next_stall_check_ = 0;
  Nanoseconds next_poll_ = 0;
  Nanoseconds next_look_ = INT64_MAX;
  /// The descendant whose phase `find_phase` has found, if any.
  int found_pid_ = 0;
  std::optional<Activity> last_activity_;
  std::string activity_;
};

}  // namespace graphbench::runner
