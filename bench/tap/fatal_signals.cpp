#include "bench/tap/fatal_signals.h"

#include <array>
#include <csignal>
#include <initializer_list>

namespace graphbench::tap {
namespace {

void (*note_fatal_signal)(int) = nullptr;

/// By signal: the handler that the program had before the tap was loaded, such as faulthandler's.
std::array<struct sigaction, NSIG> earlier_handlers{};

// Such a handler often prints a report and then dies, so the signal is noted first. If it returns
// and is still installed, the program goes on.
void on_handled_fault(int signal, siginfo_t* cause, void* context) {
  const struct sigaction& earlier = earlier_handlers[signal];
  note_fatal_signal(signal);
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, cause, context);
  } else {
    earlier.sa_handler(signal);
  }
  struct sigaction current {};
  if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler != SIG_DFL)
    note_fatal_signal(0);
}

void on_fatal_signal(int signal, siginfo_t* cause, void* /*context*/) {
  struct sigaction current {};
  // If the program has since installed a handler that chains to this one, it may mean to keep
  // running after SIGTERM.
  if (signal == SIGTERM && sigaction(signal, nullptr, &current) == 0 &&
      current.sa_sigaction != on_fatal_signal)
    return;
  note_fatal_signal(signal);
  std::signal(signal, SIG_DFL);
  // A real fault needs no raise: the instruction faults again on return, and a core dump shows it.
  if (signal == SIGTERM || cause == nullptr || cause->si_code <= 0) std::raise(signal);
}

}  // namespace

void watch_fatal_signals(void (*note)(int signal)) {
  note_fatal_signal = note;
  struct sigaction ours {};
  ours.sa_sigaction = on_fatal_signal;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTERM}) {
    struct sigaction before {};
    // If the handler is not installed, a call left in flight in the trace still shows the death.
    if (sigaction(signal, nullptr, &before) != 0 || before.sa_handler == SIG_IGN) continue;
    if (before.sa_handler == SIG_DFL) {
      sigaction(signal, &ours, nullptr);
    } else if (signal != SIGTERM && before.sa_sigaction != on_handled_fault &&
               before.sa_sigaction != on_fatal_signal) {
      earlier_handlers.at(signal) = before;
      before.sa_sigaction = on_handled_fault;
      before.sa_flags |= SA_SIGINFO;
      sigaction(signal, &before, nullptr);
    }
  }
}

}  // namespace graphbench::tap
