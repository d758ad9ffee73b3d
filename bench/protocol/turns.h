#pragma once

#include <sched.h>

#include <cstdint>
#include <functional>

namespace graphbench::protocol {

/// Lets the two workers of an `ab` take turns, so that whatever slows the host slows both. Only the
/// one whose turn it is runs. They pass it over a socket, and one whose partner ends goes on alone.
class Turns {
 public:
  /// Makes one with no partner, whose calls never wait.
  Turns() = default;
  /// `on_waiting` is called a few times a second during a long wait.
  Turns(int socket, bool goes_first, std::function<void()> on_waiting);
  Turns(const Turns&) = delete;
  Turns& operator=(const Turns&) = delete;

  [[nodiscard]] bool has_partner() const { return socket_ >= 0; }

  // Each of these returns once the partner has reached the same point, and it is this worker's
  // turn.
  void begin_row();
  void begin_slice();
  void finish();

  /// The core that both workers time their slices on, once a row has begun.
  [[nodiscard]] int core() const { return core_; }

 private:
  void pass(std::int64_t position);
  void send(std::int64_t value);
  /// Returns INT64_MAX if the partner has ended.
  std::int64_t receive();

  int socket_ = -1;
  bool goes_first_ = false;
  std::function<void()> on_waiting_;
  int core_ = -1;
  std::int64_t rows_ = 0;
  std::int64_t position_ = 0;
};

/// Holds the calling thread on one core for its lifetime.
class PinnedThread {
 public:
  explicit PinnedThread(int core);
  PinnedThread(const PinnedThread&) = delete;
  PinnedThread& operator=(const PinnedThread&) = delete;
  ~PinnedThread();

 private:
  cpu_set_t usual_{};
  bool is_pinned_ = false;
};

}  // namespace graphbench::protocol
