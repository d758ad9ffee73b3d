#include "bench/api/graphbench.h"

#include "bench/worker/registry.h"
#include "bench/worker/work/graph_building.h"
#include "model/failure.h"

namespace graphbench {

cudaStream_t Bench::stream() const {
  return trial_.stream().get();
}

unsigned Bench::time_captured(const std::function<void()>& enqueue) {
  const worker::Graph graph = worker::capture(trial_.stream(), enqueue);
  std::size_t nodes = 0;
  check(cudaGraphGetNodes(graph.get(), nullptr, &nodes), "cudaGraphGetNodes");
  if (nodes == 0) throw std::logic_error("nothing was captured; launch the work on bench.stream()");
  return time_launch(worker::instantiate(graph).get());
}

unsigned Bench::time_launch(cudaGraphExec_t graph) {
  const unsigned launches = trial_.measure([&](worker::Stopwatch& watch) {
    watch.time([&] {
      worker::check(cudaGraphLaunch(graph, stream()), "cudaGraphLaunch");
      worker::synchronize(trial_.stream());
    });
  });
  trial_.expect_traced({.graph_launches = launches});
  return launches;
}

unsigned Bench::time(const std::function<void()>& work) {
  return trial_.measure([&](worker::Stopwatch& watch) { watch.time(work); });
}

void Bench::check(cudaError_t result, const char* call) {
  worker::check(result, call);
}

void Bench::check_count(const std::string& what, std::uint64_t counted, std::uint64_t expected) {
  worker::check_count(what, counted, expected);
}

void Bench::skip(const std::string& reason) {
  throw Unsupported(reason);
}

Benchmark::Benchmark(const std::string& name, const std::function<void(Bench&)>& body) {
  const auto run = [body](worker::Trial& trial) {
    Bench bench(trial);
    body(bench);
  };
  // A user's cases might disturb each other, so each gets its own process.
  const worker::Registration registration({.name = name,
                                           .body = run,
                                           .standard = {worker::Point{}},
                                           .metric = plain_metric(name),
                                           .isolation = protocol::Isolation::own_process});
}

}  // namespace graphbench
