#include <unistd.h>

#include <array>
#include <csignal>

#include "bench/protocol/events.h"
#include "bench/protocol/request.h"
#include "bench/protocol/sender.h"
#include "support/posix.h"

namespace graphbench::protocol {
namespace {

/// Prepared in advance and never destroyed, since a crash may come in the middle of malloc or exit.
struct CrashHandler {
  std::array<char, 64> event;
  std::size_t event_size;
  struct sigaction earlier;
};

CrashHandler& handler_for(int signal) {
  static std::array<CrashHandler, NSIG> handlers;
  return handlers[signal];
}

void on_fatal_signal(int signal) {
  const CrashHandler& handler = handler_for(signal);
  [[maybe_unused]] const ssize_t sent =
      write(kEventDescriptor, handler.event.data(), handler.event_size);
  // The earlier handler is restored and run, because a profiler's may want to save its trace.
  if (sigaction(signal, &handler.earlier, nullptr) != 0 || raise(signal) != 0) _exit(EXIT_FAILURE);
}

}  // namespace

void report_crashes() {
  for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE}) {
    CrashHandler& handler = handler_for(signal);
    handler.event_size = encode(Crash{signal}).copy(handler.event.data(), handler.event.size());
    struct sigaction action {};
    action.sa_handler = on_fatal_signal;
    check_system(sigaction(signal, &action, &handler.earlier), "sigaction");
  }
}

}  // namespace graphbench::protocol
