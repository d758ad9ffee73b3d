#include "bench/worker/node_check.h"

#include <sys/prctl.h>

#include <random>

#include "bench/protocol/node_check.h"
#include "bench/worker/cold_start.h"
#include "bench/worker/cuda/cuda_check.h"
#include "model/fact_keys.h"
#include "support/posix.h"

#define FUNCTION(name) GRAPHBENCH_DRIVER_FUNCTION(driver, name)

namespace graphbench::worker {
namespace {

/// Reads a GPU's free memory through NVML, which needs no context. CUDA can give it only once a
/// context has taken some.
class FreeMemory {
 public:
  FreeMemory() {
    try {
      nvml_.emplace("libnvidia-ml.so.1");
      if (nvml_->get<int()>("nvmlInit_v2")() != 0) nvml_.reset();
    } catch (const LibraryError&) {
      nvml_.reset();
    }
  }

  /// Returns nothing if NVML does not give the figure, as under MIG.
  [[nodiscard]] std::optional<std::uint64_t> of(const std::string& pci_address) const {
    struct Memory {
      unsigned long long total;
      unsigned long long free;
      unsigned long long used;
    };
    if (!nvml_) return std::nullopt;
    auto* find_device = nvml_->find<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
    auto* read = nvml_->find<int(void*, Memory*)>("nvmlDeviceGetMemoryInfo");
    void* device = nullptr;
    Memory memory{};
    const bool is_read = find_device != nullptr && read != nullptr &&
                         find_device(pci_address.c_str(), &device) == 0 &&
                         read(device, &memory) == 0;
    return is_read ? std::optional(memory.free) : std::nullopt;
  }

 private:
  std::optional<SharedLibrary> nvml_;
};

/// The executable graph is not destroyed here. It goes with its context when the process ends.
void launch_graph(const Driver& driver, CUfunction kernel) {
  CUstream stream = CU_STREAM_PER_THREAD;  // NOLINT(performance-no-int-to-ptr)
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  driver.call(FUNCTION(cuStreamBeginCapture), stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
  driver.call(FUNCTION(cuLaunchKernel), kernel, 1U, 1U, 1U, 1U, 1U, 1U, 0U, stream, nullptr,
              nullptr);
  driver.call(FUNCTION(cuStreamEndCapture), stream, &graph);
  driver.call(FUNCTION(cuGraphInstantiateWithFlags), &executable, graph, 0ULL);
  driver.call(FUNCTION(cuGraphDestroy), graph);
  driver.call(FUNCTION(cuGraphLaunch), executable, stream);
  driver.call(FUNCTION(cuStreamSynchronize), stream);
}

/// Returns why the chosen GPU is busy, or nothing if it has passed.
std::optional<std::string> check_gpu(ColdStart& start, const FreeMemory& memory, Phases& phases) {
  // Our context takes up to half of this. With less free, it might take memory that a job then
  // needs.
  constexpr std::uint64_t kLeastFreeBytes = std::uint64_t{1} << 30;
  // Even on an idle GPU, our context would make a job that starts at that moment fail.
  if (start.is_exclusive()) return "exclusive mode";
  if (memory.of(start.pci_address()).value_or(kLeastFreeBytes) < kLeastFreeBytes) return "full";
  try {
    CUfunction kernel = start.run_first_kernel();
    phases.time_and_record("Graph", [&] { launch_graph(start.driver(), kernel); });
  } catch (const FailureError& error) {
    const int code = error.failure.cuda_error;
    if (code == CUDA_ERROR_OUT_OF_MEMORY) return "full";
    if (code == CUDA_ERROR_DEVICE_UNAVAILABLE || code == CUDA_ERROR_MPS_MAX_CLIENTS_REACHED ||
        code == CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED)
      return "taken";
    throw;
  }
  return std::nullopt;
}

}  // namespace

void check_node(const protocol::Request& request, Phases& phases, const protocol::Sender& sender) {
  check_system(prctl(PR_SET_NAME, request.process_name.c_str()), "prctl");
  ColdStart start(phases, request);
  start.initialize();
  const bool checks_all = request.device == protocol::kEveryDevice;
  const int count = checks_all ? start.device_count() : 1;
  // The first GPU is chosen at random, so that checks which run out of time do not always miss the
  // same GPUs.
  const int first = checks_all
                        ? static_cast<int>(std::random_device()() % static_cast<unsigned>(count))
                        : start.choose_device(request.device);
  sender.send(protocol::Facts{{{kGpuCountKey, std::to_string(start.device_count())}}});
  std::optional<FreeMemory> memory;
  phases.time_and_record("NVML", [&] { memory.emplace(); });
  for (int each = 0; each < count; ++each) {
    const std::string gpu = std::to_string((first + each) % start.device_count());
    phases.begin_row(gpu);
    phases.enter("ChooseDevice");
    start.choose_device(gpu);
    if (const std::optional<std::string> busy = check_gpu(start, *memory, phases)) {
      sender.send(protocol::Skip{gpu, *busy});
    } else {
      phases.record(protocol::kNodeCheckPhase, {});
    }
  }
}

}  // namespace graphbench::worker
