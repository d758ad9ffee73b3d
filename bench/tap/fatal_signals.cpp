#include "bench/tap/fatal_signals.h"

#include <csignal>
#include <initializer_list>

namespace graphbench::tap {
namespace {

void (*note_fatal_signal)(int) = nullptr;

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
    if (sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
      sigaction(signal, &ours, nullptr);
  }
}

}  // namespace graphbench::tap
