#include "bench/control/control.h"

#include <benchmark/benchmark.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <memory_resource>
#include <vector>

#include "support/clock.h"
#include "support/descriptive.h"
#include "support/posix.h"

namespace graphbench {
namespace {

constexpr int kPasses = 7;
constexpr int kStepsPerPass = 50;

void step(ControlTable& table) {
  mix_table(table);
  benchmark::DoNotOptimize(getppid());
  benchmark::DoNotOptimize(monotonic_now());
}

template <typename Work>
double microseconds_of(Work work) {
  const Nanoseconds begin = monotonic_now();
  work();
  return static_cast<double>(monotonic_now() - begin) / kMicrosecond;
}

/// Memory that the process has never touched. It is not taken from the heap, whose state depends on
/// the driver.
class FreshPages {
 public:
  explicit FreshPages(std::size_t bytes)
      : bytes_(bytes),
        begin_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (begin_ == MAP_FAILED) check_system(-1, "mmap");
  }
  FreshPages(const FreshPages&) = delete;
  FreshPages& operator=(const FreshPages&) = delete;
  ~FreshPages() {
    if (munmap(begin_, bytes_) < 0) std::perror("munmap");
  }

  /// Fills about half of the pages with a tree of nodes of many sizes, as instantiation does.
  void build_tree(unsigned nodes) const {
    std::pmr::monotonic_buffer_resource memory(begin_, bytes_, std::pmr::null_memory_resource());
    std::pmr::map<unsigned, std::pmr::string> tree(&memory);
    for (unsigned node = 0; node < nodes; ++node)
      tree[node * 2654435761U].assign(200 + node * 97 % 2000, 'x');
    for (const auto& [key, text] : tree) benchmark::DoNotOptimize(static_cast<char>(text.back()));
  }

 private:
  std::size_t bytes_;
  void* begin_;
};

/// Builds the tree once on fresh pages, and once more on the same pages.
double time_memory_us() {
  constexpr unsigned kNodes = 4000;
  constexpr std::size_t kMostBytesInNode = 2400;
  const FreshPages pages(kNodes * kMostBytesInNode);
  return microseconds_of([&] {
    pages.build_tree(kNodes);
    pages.build_tree(kNodes);
  });
}

Nanoseconds other_threads_cpu_now() {
  return process_cpu_now() - thread_cpu_now();
}

}  // namespace

[[gnu::noinline, gnu::aligned(kCodeLine)]] void mix_table(ControlTable& table) {
  for (std::uint32_t& entry : table) {
    entry = entry * 2654435761U + 1;
    benchmark::DoNotOptimize(entry);
  }
}

double time_control_us() {
  ControlTable table{};
  std::vector<double> passes(kPasses);
  for (double& pass : passes)
    pass = microseconds_of([&] {
      for (int i = 0; i < kStepsPerPass; ++i) step(table);
    });
  return median(passes);
}

double control_at_median(const Slices& slices, const std::vector<double>& readings) {
  std::vector<double> times;
  std::vector<double> ratios;
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    const double control = std::sqrt(readings.at(slice) * readings.at(slice + 1));
    for (const double time : slices[slice]) {
      times.push_back(time);
      ratios.push_back(time / control);
    }
  }
  const double ratio = median(ratios);
  return ratio > 0 ? median(times) / ratio : median(readings);
}

void RowControls::time_once() {
  constexpr int kShortPasses = 3;
  constexpr int kStepsPerShortPass = 20;
  if (times_us_.empty()) began_ = {thread_cpu_now(), other_threads_cpu_now()};
  if (is_large_) times_us_[kMemoryControlCounter].push_back(time_memory_us());
  ControlTable table{};
  std::vector<double> passes(kShortPasses);
  for (double& pass : passes)
    pass = microseconds_of([&] {
      for (int i = 0; i < kStepsPerShortPass; ++i) step(table);
    });
  times_us_[kCallsControlCounter].push_back(median(passes));
}

Counters RowControls::counters(const Slices& slices) const {
  Counters counters;
  if (2 * (other_threads_cpu_now() - began_.other_threads_cpu) > thread_cpu_now() - began_.own_cpu)
    return counters;
  for (const auto& [name, times] : times_us_) counters[name] = control_at_median(slices, times);
  return counters;
}

}  // namespace graphbench
