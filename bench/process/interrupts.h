#pragma once

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

#include "support/posix.h"

namespace graphbench::runner {

/// Turns SIGINT, SIGTERM and SIGHUP into something to poll, so that a run ends with its results
/// saved. The signals stay blocked for the rest of the process.
class Interrupts {
 public:
  Interrupts() {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    struct sigaction hangup {};
    check_system(sigaction(SIGHUP, nullptr, &hangup), "sigaction");
    if (hangup.sa_handler != SIG_IGN) sigaddset(&set, SIGHUP);  // nohup keeps its meaning
    check_system(sigprocmask(SIG_BLOCK, &set, nullptr), "sigprocmask");
    signals_ = Descriptor(check_system(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd"));

    // If SIGCHLD were inherited as ignored, the kernel would discard the children's exit statuses.
    if (std::signal(SIGCHLD, SIG_DFL) == SIG_ERR) check_system(-1, "signal");
    // A closed stderr or stdout must not cost the results.
    if (std::signal(SIGPIPE, SIG_IGN) == SIG_ERR) check_system(-1, "signal");
  }

  /// Readable when a signal is waiting.
  [[nodiscard]] int descriptor() const { return signals_.get(); }
  /// Consumes any waiting signals. Returns the first signal that this object ever received, or 0.
  int received() {
    signalfd_siginfo signal{};
    while (read(signals_.get(), &signal, sizeof signal) > 0) {
      if (first_ == 0) first_ = static_cast<int>(signal.ssi_signo);
    }
    if (errno != EAGAIN) check_system(-1, "read");
    return first_;
  }

 private:
  Descriptor signals_;
  int first_ = 0;
};

}  // namespace graphbench::runner
