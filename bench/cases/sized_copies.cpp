// One copy within the device, as a graph's node and on a stream.
#include "bench/cases/grids.h"
#include "bench/worker/replay/stand_in_nodes.h"
#include "bench/worker/work/graph_building.h"
#include "model/failure.h"

namespace graphbench::worker {
namespace {

/// Two buffers, of which the source has a mark at each end.
class MarkedCopy {
 public:
  explicit MarkedCopy(std::size_t bytes)
      : bytes_(bytes),
        source_(buffers_.get(MemoryKind::device, true, bytes)),
        destination_(buffers_.get(MemoryKind::device, false, bytes)) {
    if (source_ == nullptr || destination_ == nullptr)
      throw Unsupported("the GPU has no room for two buffers of this size");
    for (const std::size_t place : {std::size_t{0}, bytes - 1}) {
      check(cudaMemset(source_ + place, kMark, 1), "cudaMemset");
      check(cudaMemset(destination_ + place, 0, 1), "cudaMemset");
    }
    synchronize_device();
  }

  void enqueue(const Stream& stream) const {
    check(cudaMemcpyAsync(destination_, source_, bytes_, cudaMemcpyDeviceToDevice, stream.get()),
          "cudaMemcpyAsync");
  }

  void verify() const {
    for (const std::size_t place : {std::size_t{0}, bytes_ - 1}) {
      char copied = 0;
      check(cudaMemcpy(&copied, destination_ + place, 1, cudaMemcpyDeviceToHost), "cudaMemcpy");
      check_count("as a byte at an end of the copy", copied, kMark);
    }
  }

 private:
  static constexpr int kMark = 7;
  std::size_t bytes_;
  CopyBuffers buffers_;
  char* source_;
  char* destination_;
};

void copy_as_node(Trial& trial) {
  const MarkedCopy copy(trial.number("bytes"));
  measure_round_trips(trial,
                      instantiate(capture(trial.stream(), [&] { copy.enqueue(trial.stream()); })));
  copy.verify();
}

void copy_on_stream(Trial& trial) {
  const MarkedCopy copy(trial.number("bytes"));
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] {
      copy.enqueue(trial.stream());
      synchronize(trial.stream());
    });
  });
  copy.verify();
}

Case copy_case(const char* name, void (*body)(Trial&)) {
  constexpr int kMiB = 1 << 20;
  // The driver chooses how to copy by the size and by whether that is a round number, so the sizes
  // vary in both.
  return {.name = name,
          .body = body,
          .full = grid(
              {{"bytes", {4096, kMiB, 64 * kMiB, 256 * kMiB, 256 * kMiB + 4096 + 4, 512 * kMiB}}}),
          .states = {kNoProfiler},
          .arrange = in_group("copies")};
}

const Registration node_copies{copy_case("Copy/Node", copy_as_node)};
const Registration stream_copies{copy_case("Copy/Stream", copy_on_stream)};

}  // namespace
}  // namespace graphbench::worker
