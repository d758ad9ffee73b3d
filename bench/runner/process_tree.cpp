#include "bench/runner/process_tree.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "bench/runner/activity.h"
#include "bench/runner/keeper.h"

namespace graphbench::runner {

ProcessTree::ProcessTree(const Command& command) {
  Pipe event_pipe = Pipe::open();
  Pipe output_pipe = Pipe::open();
  Pipe report_pipe = Pipe::open();
  Pipe lifeline = Pipe::open();
  // The runner has one thread, so the fork may go on without exec.
  keeper_ = check_system(fork(), "fork");
  if (keeper_ == 0) {
    run_keeper(command, {.events = event_pipe.writer.get(),
                         .output = output_pipe.writer.get(),
                         .reports = report_pipe.writer.get(),
                         .lifeline = lifeline.reader.get()});
  }
  events = std::move(event_pipe.reader);
  output = std::move(output_pipe.reader);
  reports = std::move(report_pipe.reader);
  lifeline_ = std::move(lifeline.writer);
}

void ProcessTree::kill() {
  if (!lifeline_.is_open()) return;
  // This fails only if the keeper has gone already.
  [[maybe_unused]] const ssize_t written = write(lifeline_.get(), "k", 1);
  lifeline_.close();
}

bool ProcessTree::kill_member(int pid) const {
  for (auto each = read_activity(pid); each && each->parent > 0;
       each = read_activity(each->parent)) {
    if (each->parent == keeper_) return ::kill(pid, SIGKILL) == 0;
  }
  return false;
}

ProcessTree::~ProcessTree() {
  kill();
  // Closed reports mean that the keeper is exiting. Otherwise it may wait for ever on a process
  // that is stuck in the kernel, and is left to do so alone.
  while (waitpid(keeper_, nullptr, reports.is_open() ? WNOHANG : 0) < 0 && errno == EINTR) {
  }
}

}  // namespace graphbench::runner
