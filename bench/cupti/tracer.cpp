#include "bench/cupti/tracer.h"

#include <cupti_activity.h>
#include <cupti_version.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>

#include "model/fact_keys.h"
#include "model/failure.h"
#include "support/clock.h"

#define CUPTI(name, ...) GRAPHBENCH_CUPTI_CALL(cupti_, name, __VA_ARGS__)
#define CUPTI_FUNCTION(name) cupti_.library().get<decltype(name)>(#name)

namespace graphbench {
namespace {

constexpr std::size_t kBufferBytes = 4 << 20;

std::array<CUpti_ActivityKind, 3> traced_kinds(Tracing tracing) {
  return {tracing == Tracing::graphs ? CUPTI_ACTIVITY_KIND_GRAPH_TRACE
                                     : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
          CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER};
}

/// This state is global, because CUPTI's buffer callbacks take no user pointer. They run on CUPTI's
/// threads until the process ends.
struct CallbackState {
  std::atomic<decltype(cuptiActivityGetNextRecord)*> next_record;
  std::atomic<CUpti_SubscriberHandle> subscriber;
  std::atomic<decltype(cuptiUnsubscribe)*> unsubscribe;
  /// Not null while finalize_in_callback() waits for its callback to run.
  std::atomic<decltype(cuptiFinalize)*> finalize;
  std::atomic<GraphKernelObserver*> observer;
  std::atomic<WorkObserver*> work_observer;
  std::atomic<Nanoseconds> last_flush;
  std::atomic<std::uint64_t> kernels;
  std::atomic<std::uint64_t> graphs;
  std::atomic<std::uint64_t> api_calls;
  std::atomic<CUptiResult> error;
};

CallbackState& callback_state() {
  static CallbackState instance;
  return instance;
}

void CUPTIAPI provide_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer != nullptr ? kBufferBytes : 0;  // with no buffer, CUPTI counts records as dropped
  *most_records = 0;
}

void count_kernel(const CUpti_Activity* record) {
  ++callback_state().kernels;
  GraphKernelObserver* observer = callback_state().observer;
  // Since CUDA 12.0, each later form of the record begins with this one.
  const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
  if (observer != nullptr && kernel->graphNodeId != 0)
    observer->on_kernel(kernel->graphNodeId, kernel->start, kernel->end);
}

template <typename Record>
void pass_on_work(const Record& record, WorkRecord work, WorkObserver& observer) {
  work.took = record.end - record.start;
  if (record.start != 0 && record.end >= record.start) observer.on_work(work);
}

// As with kernels, later forms of these records only add fields at the end.
void observe_record(const CUpti_Activity* record, WorkObserver& observer) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    const auto blocks = static_cast<std::uint64_t>(kernel.gridX) * kernel.gridY * kernel.gridZ;
    pass_on_work(kernel,
                 kernel.graphNodeId == 0
                     ? WorkRecord{.call = Call::kernel, .size = blocks, .name = kernel.name}
                     : WorkRecord{.call = Call::launch,
                                  .graph = kernel.graphId,
                                  .part_of = kernel.correlationId},
                 observer);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_GRAPH_TRACE) {
    const auto& graph = *reinterpret_cast<const CUpti_ActivityGraphTrace2*>(record);
    pass_on_work(graph, {.call = Call::launch, .graph = graph.graphId}, observer);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    pass_on_work(copy, {.call = Call::copy, .size = copy.bytes}, observer);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    pass_on_work(*reinterpret_cast<const CUpti_ActivityMemset4*>(record), {Call::memset}, observer);
  }
}

void CUPTIAPI count_records(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                            std::size_t /*size*/, std::size_t used) {
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(buffer, &std::free);
  if (used == 0) return;
  CUpti_Activity* record = nullptr;
  CUptiResult result = CUPTI_SUCCESS;
  while ((result = callback_state().next_record.load()(buffer, used, &record)) == CUPTI_SUCCESS) {
    if (WorkObserver* observer = callback_state().work_observer) observe_record(record, *observer);
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) count_kernel(record);
    if (record->kind == CUPTI_ACTIVITY_KIND_GRAPH_TRACE) ++callback_state().graphs;
    if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
      ++callback_state().api_calls;
    }
  }
  // A forced flush may end a buffer with a record that was never filled in.
  if (result != CUPTI_ERROR_MAX_LIMIT_REACHED && result != CUPTI_ERROR_INVALID_KIND) {
    callback_state().error = result;
  }
}

bool is_exit_of_call(const void* data) {
  return static_cast<const CUpti_CallbackData*>(data)->callbackSite == CUPTI_API_EXIT;
}

void CUPTIAPI count_call(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*call*/,
                         const void* data) {
  if (is_exit_of_call(data)) ++callback_state().api_calls;
}

void CUPTIAPI pass_on_node_event(void* /*user*/, CUpti_CallbackDomain /*domain*/,
                                 CUpti_CallbackId event, const void* data) {
  // Some other events have no data.
  const bool is_clone = event == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
  if (!is_clone && event != CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING) return;
  const auto* graph = static_cast<const CUpti_GraphData*>(
      static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
  GraphKernelObserver& observer = *callback_state().observer;
  is_clone ? observer.on_clone(graph->originalNode, graph->node)
           : observer.on_destruction(graph->node);
}

void CUPTIAPI finalize_at_exit_of_call(void* /*user*/, CUpti_CallbackDomain /*domain*/,
                                       CUpti_CallbackId /*call*/, const void* data) {
  auto* finalize = is_exit_of_call(data) ? callback_state().finalize.exchange(nullptr) : nullptr;
  if (finalize == nullptr) return;
  const CUptiResult result = callback_state().unsubscribe.load()(callback_state().subscriber);
  callback_state().error = result == CUPTI_SUCCESS ? finalize() : result;
}

}  // namespace

RecordCounts& RecordCounts::operator+=(const RecordCounts& more) {
  kernels += more.kernels;
  graphs += more.graphs;
  api_calls += more.api_calls;
  dropped += more.dropped;
  return *this;
}

Tracing tracing_of(ProfilerState state) {
  if (state == kCuptiCallbacks) return Tracing::callbacks;
  return state == kCuptiGraph || state == kNsysGraph ? Tracing::graphs : Tracing::kernels;
}

CuptiTracer::CuptiTracer(Cupti cupti, Tracing tracing)
    : cupti_(std::move(cupti)), tracing_(tracing) {
  CUPTI(cuptiGetVersion, &version_);
  callback_state().next_record = CUPTI_FUNCTION(cuptiActivityGetNextRecord);
}

void CuptiTracer::start(Buffers buffers) {
  if (tracing_ == Tracing::callbacks) {
    subscribe(count_call, {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API});
  } else {
    choose_buffers(buffers);
    CUPTI(cuptiActivityRegisterCallbacks, provide_buffer, count_records);
    for (const CUpti_ActivityKind kind : traced_kinds(tracing_)) CUPTI(cuptiActivityEnable, kind);
  }
  cupti_.note_attached();
}

// The choice is always made here, because a default that differs between CUPTI versions would blur
// a comparison of them.
void CuptiTracer::choose_buffers(Buffers buffers) {
  std::uint8_t enabled = buffers == Buffers::shared ? 0 : 1;
  std::size_t size = sizeof enabled;
  const CUptiResult result = CUPTI_FUNCTION(cuptiActivitySetAttribute)(
      CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &size, &enabled);
  has_per_thread_buffers_ = result != CUPTI_ERROR_INVALID_PARAMETER;
  if (*has_per_thread_buffers_) return cupti_.check(result, "cuptiActivitySetAttribute");
  if (buffers == Buffers::per_thread) throw Unsupported("this CUPTI has no per-thread buffers");
}

void CuptiTracer::subscribe(CUpti_CallbackFunc callback,
                            std::initializer_list<CUpti_CallbackDomain> domains) {
  callback_state().subscriber = cupti_.subscribe(callback, nullptr, domains);
}

void CuptiTracer::stop() {
  if (tracing_ == Tracing::callbacks) {
    return CUPTI(cuptiUnsubscribe, callback_state().subscriber);
  }
  for (const CUpti_ActivityKind kind : traced_kinds(tracing_)) {
    CUPTI(cuptiActivityDisable, kind);
  }
}

void CuptiTracer::finalize() {
  CUPTI(cuptiFinalize);
}

std::uint64_t CuptiTracer::finalize_with_proof(CUpti_CallbackDomain domain, void (*make_call)()) {
  subscribe(count_call, {domain});
  make_call();
  const std::uint64_t calls = callback_state().api_calls.exchange(0);
  if (calls == 0)
    throw FailureError(Failure::Kind::unproven,
                       "CUPTI made no callback, so its detachment cannot be proved");
  finalize();
  callback_state().api_calls = 0;  // finalizing may make calls of its own
  make_call();
  check_detached();
  return calls;
}

void CuptiTracer::check_detached() {
  if (callback_state().api_calls.exchange(0) > 0)
    throw FailureError(Failure::Kind::unproven, "CUPTI was finalized but still sees API calls");
}

bool CuptiTracer::has_other_subscriber() const {
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUptiResult result = CUPTI_FUNCTION(cuptiSubscribe)(&subscriber, count_call, nullptr);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) return true;
  cupti_.check(result, "cuptiSubscribe");
  CUPTI(cuptiUnsubscribe, subscriber);
  return false;
}

void CuptiTracer::observe(GraphKernelObserver& observer) {
  get_node_id_ = CUPTI_FUNCTION(cuptiGetGraphNodeId);
  flush_all_ = CUPTI_FUNCTION(cuptiActivityFlushAll);
  callback_state().observer = &observer;
  subscribe(pass_on_node_event, {CUPTI_CB_DOMAIN_RESOURCE});
}

std::optional<std::uint64_t> CuptiTracer::node_id(CUgraphNode node) const {
  std::uint64_t id = 0;
  return get_node_id_(node, &id) == CUPTI_SUCCESS ? std::optional(id) : std::nullopt;
}

void CuptiTracer::observe_work(WorkObserver& observer) {
  get_graph_id_ = cupti_.library().find<decltype(cuptiGetGraphExecId)>("cuptiGetGraphExecId");
  flush_all_ = CUPTI_FUNCTION(cuptiActivityFlushAll);
  if (tracing_ == Tracing::graphs) {
    for (const CUpti_ActivityKind kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                          CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET})
      CUPTI(cuptiActivityEnable, kind);
  }
  callback_state().work_observer = &observer;
}

std::optional<std::uint32_t> CuptiTracer::graph_id(CUgraphExec executable) const {
  std::uint32_t id = 0;
  if (get_graph_id_ == nullptr || get_graph_id_(executable, &id) != CUPTI_SUCCESS)
    return std::nullopt;
  return id;
}

bool CuptiTracer::flush_now_and_then() {
  constexpr Nanoseconds kPeriod = 200 * kMillisecond;
  const Nanoseconds now = monotonic_now();
  if (now - callback_state().last_flush < kPeriod) return false;
  callback_state().last_flush = now;
  if (const CUptiResult result = flush_all_(0); result != CUPTI_SUCCESS)
    callback_state().error = result;
  return true;
}

void CuptiTracer::finalize_in_callback(void (*make_runtime_call)()) {
  callback_state().unsubscribe = CUPTI_FUNCTION(cuptiUnsubscribe);
  callback_state().finalize = CUPTI_FUNCTION(cuptiFinalize);
  subscribe(finalize_at_exit_of_call, {CUPTI_CB_DOMAIN_RUNTIME_API});
  make_runtime_call();
  if (callback_state().finalize != nullptr) {
    throw FailureError(Failure::Kind::unproven, "CUPTI made no callback in which to finalize it");
  }
  cupti_.check(callback_state().error, "cuptiUnsubscribe or cuptiFinalize");
}

RecordCounts CuptiTracer::take_records() {
  std::size_t dropped = 0;
  if (tracing_ != Tracing::callbacks) {
    CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cupti_.check(callback_state().error, "cuptiActivityGetNextRecord");
    CUPTI(cuptiActivityGetNumDroppedRecords, nullptr, 0, &dropped);
  }
  return {callback_state().kernels.exchange(0), callback_state().graphs.exchange(0),
          callback_state().api_calls.exchange(0), dropped};
}

std::map<std::string, std::string> CuptiTracer::facts() const {
  std::map<std::string, std::string> all = {{kCuptiLibraryKey, cupti_.library().path()},
                                            {"cupti_version", std::to_string(version_)}};
  if (has_per_thread_buffers_) {
    all["cupti_per_thread_buffers"] = *has_per_thread_buffers_ ? "enabled" : "unsupported";
  }
  return all;
}

}  // namespace graphbench
