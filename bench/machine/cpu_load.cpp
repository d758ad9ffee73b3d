#include "bench/machine/cpu_load.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>

#include "support/posix.h"

namespace graphbench {

CpuUse CpuUse::now() {
  // User, nice, system, idle, waiting for I/O, interrupts, soft interrupts, and stolen.
  std::array<Nanoseconds, 8> ticks{};
  std::ifstream stat("/proc/stat");
  std::string label;
  stat >> label;
  for (Nanoseconds& each : ticks) stat >> each;
  if (!stat) return {};

  rusage children{};
  check_system(getrusage(RUSAGE_CHILDREN, &children), "getrusage");
  const Clocks reaped = Clocks::from(0, children);
  const Nanoseconds tick = clock_tick();
  return {.total = std::reduce(ticks.begin(), ticks.end()) * tick,
          .idle = (ticks[3] + ticks[4]) * tick,
          .own = process_cpu_now() + reaped.user + reaped.system,
          .resolution = check_system(sysconf(_SC_NPROCESSORS_ONLN), "sysconf") * tick};
}

std::optional<double> share_of_others(const CpuUse& before, const CpuUse& after) {
  const Nanoseconds total = after.total - before.total;
  if (before.total == 0 || total <= 10 * after.resolution) return std::nullopt;
  const Nanoseconds others =
      total - (after.idle - before.idle) - (after.own - before.own) - after.resolution;
  return std::clamp(static_cast<double>(others) / static_cast<double>(total), 0.0, 1.0);
}

}  // namespace graphbench
