#include "bench/tap/profiler.h"

#include "bench/tap/real_driver.h"
#include "model/fact_keys.h"
#include "model/proof.h"

#define GRAPHBENCH_CHECKED(name, ...) require_success(GRAPHBENCH_REAL(name, __VA_ARGS__), #name)

namespace graphbench::tap {
namespace {

void require_success(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  throw Unsupported(fmt::format("the state could not be set up: {} returned CUDA error {}", call,
                                static_cast<int>(result)));
}

/// Makes a context current for a while. cuCtxCreate does so itself, but cuDevicePrimaryCtxRetain
/// does not.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context) { GRAPHBENCH_CHECKED(cuCtxPushCurrent_v2, context); }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    CUcontext popped = nullptr;
    GRAPHBENCH_REAL(cuCtxPopCurrent_v2, &popped);  // cannot fail after a push
  }
};

/// Gives a profiler something to record, and waits for it.
void run_marker_kernel() {
  const std::string code = fmt::format(
      ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry {}() {{ ret; }}\n",
      kMarkerKernel);
  CUmodule loaded = nullptr;
  GRAPHBENCH_CHECKED(cuModuleLoadData, &loaded, code.c_str());
  const auto unload = [](CUmodule module) { GRAPHBENCH_REAL(cuModuleUnload, module); };
  const std::unique_ptr<CUmod_st, decltype(unload)> module(loaded);
  CUfunction kernel = nullptr;
  GRAPHBENCH_CHECKED(cuModuleGetFunction, &kernel, loaded, kMarkerKernel);
  GRAPHBENCH_CHECKED(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  GRAPHBENCH_CHECKED(cuStreamSynchronize, nullptr);
}

/// With no capture range, these calls only make nsys save its records. A program that is killed
/// later then has the marker in its trace.
void mark_nsys_trace() {
  run_marker_kernel();
  require_success(call_real<CUresult()>(real_address<Symbol("cuProfilerStop")>), "cuProfilerStop");
  require_success(call_real<CUresult()>(real_address<Symbol("cuProfilerStart")>),
                  "cuProfilerStart");
}

/// A call that does nothing, and that CUPTI records.
void make_traced_call() {
  int priority = 0;
  GRAPHBENCH_CHECKED(cuCtxGetStreamPriorityRange, &priority, nullptr);
}

/// Only one CUPTI can work in a process, so one that the program has loaded wins over the default.
std::string choose_cupti(const std::vector<std::string>& own) {
  if (const auto asked_for = environment_variable(protocol::kTapCuptiVariable)) return *asked_for;
  if (!own.empty()) return own.front();
  if (const auto file = environment_variable(protocol::kTapDefaultCuptiVariable)) return *file;
  throw Unsupported("CUPTI is absent; name one with --cupti=FILE");
}

}  // namespace

Profiler::Profiler(TraceWriter& trace, std::function<void(const Step&)> time_step)
    : trace_(trace),
      time_step_(std::move(time_step)),
      state_(environment_variable(protocol::kTapStateVariable).value_or(std::string(kNoProfiler))),
      is_late_(state_ == kCuptiLate) {}

void Profiler::before_init(const std::function<void(CuptiTracer&)>& on_attached) {
  // The driver is about to load this library.
  const std::string injected = environment_variable("CUDA_INJECTION64_PATH").value_or("");
  if (!injected.empty()) trace_.add_note(kInjectionNote, injected);
  if (!injected.empty() && !is_under_tool()) {
    trace_.add_fact(kInjectedTracerKey, injected);
    has_other_cupti_ = true;
  }
  if (state_ != kCuptiKernel && state_ != kCuptiGraph && state_ != kCuptiCallbacks) return;
  attempt_timed([&] {
    attach();
    on_attached(*tracer_);
  });
}

void Profiler::after_first_context(CUcontext context) {
  const bool detaches = state_ == kCuptiStopped || state_ == kCuptiFinalized;
  if (!detaches && !is_tracing_ && !is_nsys_state(state_)) return;
  attempt_timed([&] {
    const CurrentContext current(context);
    if (detaches) return trace_and_detach();
    if (is_nsys_state(state_)) return mark_nsys_trace();
    // Records are collected now, so that there is proof of tracing even if the program is killed.
    make_traced_call();
    collect_records();
  });
}

void Profiler::attach_late() {
  attempt_timed([&] {
    attach();
    make_traced_call();
    collect_records();
  });
}

void Profiler::at_exit() {
  if (!is_tracing_) return;
  attempt([&] {
    is_tracing_ = false;
    collect_records();
    trace_.add_note(kFinalCountsNote, "1");
  });
}

bool Profiler::notice_cupti() {
  return !is_under_tool() && !has_attached_ && !has_other_cupti_.exchange(true);
}

bool Profiler::is_under_tool() const {
  return is_tool_state(state_) || state_ == kExternalProfiler;
}

void Profiler::attach() {
  const std::vector<std::string> own = mapped_files("libcupti.so");
  tracer_.emplace(Cupti(choose_cupti(own)), tracing_of(state_));
  if (has_other_cupti_ || (!own.empty() && tracer_->has_other_subscriber()))
    throw Unsupported(protocol::kOwnProfilerReason);
  tracer_->start(Buffers::per_thread_if_possible);
  is_tracing_ = has_attached_ = true;
  trace_.add_note(kAttachedNote, "1");
  for (const auto& [key, value] : tracer_->facts()) trace_.add_fact(key, value);
}

void Profiler::trace_and_detach() {
  attach();
  is_tracing_ = false;
  run_marker_kernel();
  tracer_->stop();
  collect_records();
  if (state_ == kCuptiFinalized)
    tracer_->finalize_with_proof(CUPTI_CB_DOMAIN_DRIVER_API, make_traced_call);
}

void Profiler::collect_records() {
  const RecordCounts records = tracer_->take_records();
  trace_.add_note(kKernelRecords, std::to_string(records_.kernels += records.kernels));
  trace_.add_note(kGraphRecords, std::to_string(records_.graphs += records.graphs));
  trace_.add_note(kApiRecords, std::to_string(records_.api_calls += records.api_calls));
  trace_.add_note(kDroppedRecords, std::to_string(records_.dropped += records.dropped));
}

void Profiler::attempt_timed(const Step& step) {
  time_step_([&] { attempt(step); });
}

void Profiler::attempt(const Step& step) {
  if (std::exchange(has_failed_, true)) return;
  try {
    step();
    has_failed_ = false;
  } catch (const FailureError& error) {
    const bool is_unsupported = error.failure.kind == Failure::Kind::unsupported;
    trace_.add_note(is_unsupported ? kUnsupportedStateNote : kFailedStateNote, error.what());
  } catch (const std::exception& error) {
    trace_.add_note(kFailedStateNote, error.what());
  }
}

}  // namespace graphbench::tap
