#pragma once

// Benchmarks of your own graphs. Link to graphbench::worker, which supplies main(), and give the
// program to `graphbench --worker=FILE`.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <string>

namespace graphbench {

namespace worker {
class Trial;
}

/// One process's run of one benchmark. CUDA has been started, and the profiler state set up. The
/// body calls one of the time functions once. Each warms up, repeats the work, reports the median,
/// and returns how often the work ran in all.
class Bench {
 public:
  explicit Bench(worker::Trial& trial) : trial_(trial) {}

  [[nodiscard]] cudaStream_t stream() const;

  /// Captures what `enqueue` puts on stream() as a graph, and times its launch and synchronize.
  unsigned time_captured(const std::function<void()>& enqueue);
  /// The same for a graph that you have instantiated.
  unsigned time_launch(cudaGraphExec_t graph);
  /// Times `work` on the host's clock. It has to wait for the device itself.
  unsigned time(const std::function<void()>& work);

  // The three functions below work by throwing. Any other exception from the body fails the row
  // with its message.

  /// Fails the row unless `result` is cudaSuccess.
  static void check(cudaError_t result, const char* call = "a CUDA call");
  /// Fails the row as a wrong result unless the two are equal.
  static void check_count(const std::string& what, std::uint64_t counted, std::uint64_t expected);
  [[noreturn]] static void skip(const std::string& reason);

 private:
  worker::Trial& trial_;
};

/// Define one at namespace scope. `name` is "Family/Case", with any "/key:value" after it.
struct Benchmark {
  Benchmark(const std::string& name, const std::function<void(Bench&)>& body);
};

}  // namespace graphbench
