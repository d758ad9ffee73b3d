#include "bench/worker/cupti_tracer.h"

#include <cuda_runtime_api.h>
#include <cupti_activity.h>
#include <cupti_version.h>
#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>

#include "bench/worker/failure.h"

#define CUPTI(name) library_.get<decltype(name)>(#name)

namespace graphbench::worker {
namespace {

constexpr std::size_t kBufferBytes = 4 << 20;
constexpr std::array kTracedKinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                     CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER};

/// CUPTI's buffer callbacks take no user pointer, and run on its threads until the process ends.
struct Inbox {
  std::atomic<decltype(cuptiActivityGetNextRecord)*> next_record;
  std::atomic<std::uint64_t> kernels;
  std::atomic<std::uint64_t> api_calls;
  std::atomic<CUptiResult> error;
};

Inbox& inbox() {
  static Inbox instance;
  return instance;
}

void CUPTIAPI provide_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer != nullptr ? kBufferBytes : 0;  // with no buffer, CUPTI counts records as dropped
  *most_records = 0;
}

void CUPTIAPI count_records(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                            std::size_t /*size*/, std::size_t used) {
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(buffer, &std::free);
  if (used == 0) return;
  CUpti_Activity* record = nullptr;
  CUptiResult result = CUPTI_SUCCESS;
  // Only `kind` is read, which every CUPTI version keeps in the same place.
  while ((result = inbox().next_record.load()(buffer, used, &record)) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ++inbox().kernels;
    if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
      ++inbox().api_calls;
    }
  }
  // A forced flush may end a buffer with a record that was never filled in.
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED && result != CUPTI_ERROR_INVALID_KIND) {
    inbox().error = result;
  }
}

SharedLibrary open_cupti(const std::string& file) {
  if (!file.empty()) return SharedLibrary(file);
  const std::string name = fmt::format("libcupti.so.{}", CUDART_VERSION / 1000);
  std::string last_error;
  for (const std::string& candidate : {GRAPHBENCH_CUPTI_FOLDER "/" + name, name}) {
    try {
      return SharedLibrary(candidate);
    } catch (const LibraryError& error) {
      last_error = error.what();
    }
  }
  throw Unsupported(fmt::format("CUPTI is absent ({}); name one with --cupti=FILE", last_error));
}

}  // namespace

CuptiTracer::CuptiTracer(const std::string& file) : library_(open_cupti(file)) {
  check(CUPTI(cuptiGetVersion)(&version_), "cuptiGetVersion");
  inbox().next_record = CUPTI(cuptiActivityGetNextRecord);
}

void CuptiTracer::start() {
  use_per_thread_buffers();
  check(CUPTI(cuptiActivityRegisterCallbacks)(provide_buffer, count_records),
        "cuptiActivityRegisterCallbacks");
  for (const CUpti_ActivityKind kind : kTracedKinds) {
    check(CUPTI(cuptiActivityEnable)(kind), "cuptiActivityEnable");
  }
}

// The default differs between CUPTI versions, which would blur a comparison of them.
void CuptiTracer::use_per_thread_buffers() {
  std::uint8_t enabled = 1;
  std::size_t size = sizeof enabled;
  const CUptiResult result = CUPTI(cuptiActivitySetAttribute)(
      CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &size, &enabled);
  if (result == CUPTI_ERROR_INVALID_PARAMETER) return;  // a CUPTI from before the attribute
  check(result, "cuptiActivitySetAttribute");
  per_thread_buffers_ = true;
}

void CuptiTracer::stop() {
  for (const CUpti_ActivityKind kind : kTracedKinds) {
    check(CUPTI(cuptiActivityDisable)(kind), "cuptiActivityDisable");
  }
}

void CuptiTracer::finalize() {
  check(CUPTI(cuptiFinalize)(), "cuptiFinalize");
}

RecordCounts CuptiTracer::take_records() {
  check(CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "cuptiActivityFlushAll");
  check(inbox().error, "cuptiActivityGetNextRecord");
  std::size_t dropped = 0;
  check(CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped),
        "cuptiActivityGetNumDroppedRecords");
  return {inbox().kernels.exchange(0), inbox().api_calls.exchange(0), dropped};
}

protocol::Facts CuptiTracer::facts() const {
  return {{{"cupti_library", library_.path()},
           {"cupti_version", std::to_string(version_)},
           {"cupti_per_thread_buffers", per_thread_buffers_ ? "enabled" : "unsupported"}}};
}

void CuptiTracer::check(CUptiResult result, const char* call) const {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  if (CUPTI(cuptiGetResultString)(result, &name) != CUPTI_SUCCESS) name = "an error";
  throw Failure(Cause::error,
                fmt::format("{} returned {} ({})", call, name, static_cast<int>(result)));
}

}  // namespace graphbench::worker
