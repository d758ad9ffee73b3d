#include "bench/tap/device_timer.h"

#include "bench/tap/real_driver.h"

namespace graphbench::tap {
namespace {

constexpr std::size_t kMostPending = 4096;

std::optional<unsigned long long> current_context_id() {
  unsigned long long id = 0;
  if (GRAPHBENCH_REAL(cuCtxGetId, nullptr, &id) != CUDA_SUCCESS) return std::nullopt;
  return id;
}

CUevent create_event() {
  CUevent event = nullptr;
  return GRAPHBENCH_REAL(cuEventCreate, &event, CU_EVENT_DEFAULT) == CUDA_SUCCESS ? event : nullptr;
}

}  // namespace

void DeviceTimer::DestroyEvent::operator()(CUevent event) const {
  GRAPHBENCH_REAL(cuEventDestroy_v2, event);  // if it fails, the event goes with its context
}

std::optional<DeviceTimer::Sample> DeviceTimer::begin(std::uint32_t graph, CUstream stream) {
  collect();
  const std::optional<unsigned long long> context_id = current_context_id();
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (!context_id || GRAPHBENCH_REAL(cuStreamIsCapturing, stream, &status) != CUDA_SUCCESS ||
      status != CU_STREAM_CAPTURE_STATUS_NONE)
    return std::nullopt;
  Sample sample{graph, *context_id};
  sample.start.reset(create_event());
  sample.end.reset(create_event());
  if (!sample.start || !sample.end ||
      GRAPHBENCH_REAL(cuEventRecord, sample.start.get(), stream) != CUDA_SUCCESS)
    return std::nullopt;
  return sample;
}

void DeviceTimer::end(Sample sample, CUstream stream) {
  if (GRAPHBENCH_REAL(cuEventRecord, sample.end.get(), stream) != CUDA_SUCCESS) return;
  const std::scoped_lock lock(mutex_);
  if (pending_.size() == kMostPending) return;
  pending_.push_back(std::move(sample));
  has_pending_ = true;
}

// The events of another context are left alone, because it may have been destroyed.
void DeviceTimer::collect() {
  if (!has_pending_ || captures_.any_is_open()) return;
  const RelaxedCaptureMode relaxed;
  const std::optional<unsigned long long> context_id = current_context_id();
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!relaxed.is_set() || !context_id || !lock) return;
  for (auto sample = pending_.begin(); sample != pending_.end();) {
    if (sample->context_id != context_id) {
      ++sample;
      continue;
    }
    float milliseconds = 0;
    const CUresult result =
        GRAPHBENCH_REAL_AS("cuEventElapsedTime", cuEventElapsedTime, &milliseconds,
                           sample->start.get(), sample->end.get());
    if (result == CUDA_ERROR_NOT_READY) break;  // later samples are unlikely to be ready
    if (result == CUDA_SUCCESS) {
      trace_.add_now({.amount = static_cast<std::uint64_t>(milliseconds * 1e6),
                      .detail = sample->graph,
                      .function = function_id("device_time")});
    }
    sample = pending_.erase(sample);
  }
  has_pending_ = !pending_.empty();
}

}  // namespace graphbench::tap
