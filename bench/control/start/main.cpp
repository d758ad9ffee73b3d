// graphbench-start-control: the control of a start. By the time that main() runs, the kernel and
// the loader have mapped this file and relocated its table, as they do for a worker or for the
// driver. It prints the monotonic clock at that moment, in nanoseconds.
#include <array>
#include <chrono>
#include <cstdio>

namespace {

constexpr char kTarget = 0;

// Stored results are compared through this work, so changing its size needs a new counter.
[[gnu::used]] constexpr auto kRelocated = [] {
  std::array<const char*, 65536> table{};
  table.fill(&kTarget);
  return table;
}();

}  // namespace

int main() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return std::printf("%lld\n", static_cast<long long>(now.count())) > 0 && std::fflush(stdout) == 0
             ? 0
             : 1;
}
