#include "bench/protocol/turns.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include "support/posix.h"

namespace graphbench::protocol {
namespace {

constexpr std::int64_t kEnd = INT64_MAX;
constexpr std::int64_t kPositionsInRow = 1000;

}  // namespace

Turns::Turns(int socket, bool goes_first, std::function<void()> on_waiting)
    : socket_(socket), goes_first_(goes_first), on_waiting_(std::move(on_waiting)) {
  check_system(fcntl(socket_, F_SETFD, FD_CLOEXEC), "the partner's descriptor");
}

void Turns::begin_row() {
  if (!has_partner()) return;
  if (rows_++ > 0) return pass(rows_ * kPositionsInRow);
  // The two workers start at the same time, and neither measures until both are here. The one that
  // goes first chooses the core.
  const int own_core = check_system(sched_getcpu(), "sched_getcpu");
  send(own_core);
  const std::int64_t other_core = receive();
  core_ = goes_first_ || other_core == kEnd ? own_core : static_cast<int>(other_core);
  position_ = kPositionsInRow;
  if (!goes_first_) receive();
}

void Turns::begin_slice() {
  pass(position_ + 1);
}

void Turns::finish() {
  if (rows_ > 0) pass(kEnd);
  // Closing the socket now lets the partner go on without waiting for this process to exit.
  if (has_partner() && shutdown(socket_, SHUT_RDWR) < 0 && errno != ENOTCONN)
    check_system(-1, "shutdown");
  socket_ = -1;
}

// A worker that is ahead, because it skipped a row, hands the turn straight back.
void Turns::pass(std::int64_t position) {
  position_ = position;
  do {
    send(position);
  } while (receive() < position);
}

void Turns::send(std::int64_t value) {
  if (!has_partner() || ::send(socket_, &value, sizeof value, MSG_NOSIGNAL) >= 0) return;
  if (errno != EPIPE && errno != ECONNRESET) check_system(-1, "send");
  socket_ = -1;
}

std::int64_t Turns::receive() {
  constexpr int kWaitMilliseconds = 200;
  while (has_partner()) {
    pollfd watched{socket_, POLLIN, 0};
    const int ready = poll(&watched, 1, kWaitMilliseconds);
    if (ready < 0 && errno == EINTR) continue;
    if (check_system(ready, "poll") == 0) {
      on_waiting_();
      continue;
    }
    std::int64_t value = 0;
    const ssize_t size = recv(socket_, &value, sizeof value, MSG_WAITALL);
    if (size == sizeof value) return value;
    if (size < 0 && errno != ECONNRESET) check_system(-1, "recv");
    socket_ = -1;
  }
  return kEnd;
}

// Pinning only lowers the noise, so where it is not allowed the thread stays free.
PinnedThread::PinnedThread(int core) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(core, &one);
  is_pinned_ = sched_getaffinity(0, sizeof usual_, &usual_) == 0 &&
               sched_setaffinity(0, sizeof one, &one) == 0;
}

PinnedThread::~PinnedThread() {
  if (is_pinned_ && sched_setaffinity(0, sizeof usual_, &usual_) < 0)
    std::perror("sched_setaffinity");
}

}  // namespace graphbench::protocol
