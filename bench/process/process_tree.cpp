#include "bench/process/process_tree.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "bench/process/activity.h"
#include "bench/process/reaper.h"

namespace graphbench::runner {
namespace {

/// Opens a terminal in raw mode, so that bytes pass through it unchanged, as through a pipe.
Pipe open_terminal() {
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Pipe ends{Descriptor(check_system(posix_openpt(kFlags), "posix_openpt"))};
  check_system(grantpt(ends.reader.get()), "grantpt");
  check_system(unlockpt(ends.reader.get()), "unlockpt");
  std::array<char, 64> name{};
  check_system(-ptsname_r(ends.reader.get(), name.data(), name.size()), "ptsname_r");
  ends.writer = Descriptor(check_system(open(name.data(), kFlags), "open"));
  termios mode{};
  check_system(tcgetattr(ends.writer.get(), &mode), "tcgetattr");
  cfmakeraw(&mode);
  check_system(tcsetattr(ends.writer.get(), TCSANOW, &mode), "tcsetattr");
  // The terminal is wide, so that a program does not wrap a line that graphbench is looking for.
  const winsize size{.ws_row = 50, .ws_col = 500};
  check_system(ioctl(ends.writer.get(), TIOCSWINSZ, &size), "ioctl");
  return ends;
}

}  // namespace

ProcessTree::ProcessTree(const Command& command, int partner) {
  Pipe event_pipe = Pipe::open();
  Pipe output_pipe = command.has_terminal ? open_terminal() : Pipe::open();
  Pipe report_pipe = Pipe::open();
  Pipe kill_pipe = Pipe::open();
  // The runner has one thread, so its forked child can safely run on without exec.
  reaper_ = check_system(fork(), "fork");
  if (reaper_ == 0) {
    run_reaper(command, {.events = event_pipe.writer.get(),
                         .output = output_pipe.writer.get(),
                         .reports = report_pipe.writer.get(),
                         .kill_pipe = kill_pipe.reader.get(),
                         .partner = partner});
  }
  events = std::move(event_pipe.reader);
  output = std::move(output_pipe.reader);
  reports = std::move(report_pipe.reader);
  kill_pipe_ = std::move(kill_pipe.writer);
}

void ProcessTree::kill() {
  if (!kill_pipe_.is_open()) return;
  // This fails only if the reaper has gone already.
  [[maybe_unused]] const ssize_t written = write(kill_pipe_.get(), "k", 1);
  kill_pipe_.close();
}

bool ProcessTree::kill_member(int pid) const {
  for (auto each = read_activity(pid); each && each->parent > 0;
       each = read_activity(each->parent)) {
    if (each->parent == reaper_) return ::kill(pid, SIGKILL) == 0;
  }
  return false;
}

ProcessTree::~ProcessTree() {
  kill();
  // Closed reports mean that the reaper is exiting. Otherwise it may wait for ever on a process
  // that is stuck in the kernel, and is left to do so alone.
  while (waitpid(reaper_, nullptr, reports.is_open() ? WNOHANG : 0) < 0 && errno == EINTR) {
  }
}

}  // namespace graphbench::runner
