#include "support/clock.h"

#include <unistd.h>

#include <ctime>

#include "support/posix.h"

namespace graphbench {
namespace {

Nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  check_system(clock_gettime(clock, &time), "clock_gettime");
  return time.tv_sec * kSecond + time.tv_nsec;
}

Nanoseconds to_nanoseconds(const timeval& time) {
  return time.tv_sec * kSecond + time.tv_usec * kMicrosecond;
}

}  // namespace

Nanoseconds monotonic_now() {
  return read_clock(CLOCK_MONOTONIC);
}

Nanoseconds process_cpu_now() {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

Nanoseconds clock_tick() {
  return kSecond / check_system(sysconf(_SC_CLK_TCK), "sysconf");
}

Nanoseconds thread_cpu_now() {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

Clocks Clocks::now() {
  const Nanoseconds wall = monotonic_now();
  rusage usage{};
  check_system(getrusage(RUSAGE_SELF, &usage), "getrusage");
  return from(wall, usage);
}

Clocks Clocks::from(Nanoseconds wall, const rusage& usage) {
  return {wall, to_nanoseconds(usage.ru_utime), to_nanoseconds(usage.ru_stime)};
}

}  // namespace graphbench
