#include "bench/protocol/crash_report.h"

#include <unistd.h>

#include <array>
#include <csignal>

#include "bench/protocol/events.h"
#include "bench/protocol/request.h"
#include "support/posix.h"

namespace graphbench::protocol {
namespace {

/// Prepared in advance and never destroyed, since a crash may come in the middle of malloc or exit.
struct Plan {
  std::array<char, 64> event;
  std::size_t event_size;
  struct sigaction earlier;
};

Plan& plan_for(int signal) {
  static std::array<Plan, NSIG> plans;
  return plans[signal];
}

void on_fatal_signal(int signal) {
  const Plan& plan = plan_for(signal);
  [[maybe_unused]] const ssize_t sent = write(kEventDescriptor, plan.event.data(), plan.event_size);
  // A profiler's own handler may want to save its trace.
  if (sigaction(signal, &plan.earlier, nullptr) != 0 || raise(signal) != 0) _exit(EXIT_FAILURE);
}

}  // namespace

void report_crashes() {
  for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGILL, SIGFPE}) {
    Plan& plan = plan_for(signal);
    plan.event_size = encode(Crash{signal}).copy(plan.event.data(), plan.event.size());
    struct sigaction action {};
    action.sa_handler = on_fatal_signal;
    check_system(sigaction(signal, &action, &plan.earlier), "sigaction");
  }
}

}  // namespace graphbench::protocol
