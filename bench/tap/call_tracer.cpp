#include "bench/tap/call_tracer.h"

#include <algorithm>

#include "bench/tap/facts.h"
#include "bench/tap/loaded_code.h"
#include "bench/tap/real_driver.h"
#include "support/mixing.h"

namespace graphbench::tap {
namespace {

/// Chooses the launches to time on the device, which costs the program tens of microseconds each. A
/// few come early, for short programs, and the rest are rare. Their period is a prime, so that it
/// does not line up with a pattern in the program.
bool is_timed_on_device(std::uint32_t launch) {
  constexpr std::uint32_t kLastEarly = 729;
  constexpr std::uint32_t kPeriod = 509;
  return launch <= kLastEarly ? launch > 1 && kLastEarly % launch == 0
                              : (launch - kLastEarly) % kPeriod == 0;
}

/// The CUgraphExecUpdateResult of a cuGraphExecUpdate that has failed, or 0.
std::uint32_t why_update_failed(const DriverCall& call) {
  if (call.function.id != function_id("cuGraphExecUpdate")) return 0;
  const auto* reason = call.pointer<const std::uint32_t*>(call.function.is_revised ? 2 : 3);
  return reason != nullptr ? *reason : 0;
}

/// The driver answers for most attributes at once. The listed ones take 4 to 400 us on an H200.
bool is_slow_query(const DriverCall& call) {
  constexpr std::array kSlow = {CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
                                CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
                                CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT};
  return call.function.id != function_id("cuDeviceGetAttribute") ||
         std::ranges::count(kSlow, static_cast<int>(call.words[1])) > 0;
}

/// Whether the call's stack is always taken. Such a call may happen only once and still cost the
/// program much, so sampling could miss it. `last_ended` is when the thread's previous call ended.
bool always_has_site(const TraceEvent& event, Call call, Nanoseconds last_ended) {
  return event.has(TraceEvent::kFirstUse | TraceEvent::kCompiledAtRunTime) ||
         event.ended - last_ended > kLongDelay ||
         ((call == Call::module || call == Call::pin) && event.took() > 100 * kMicrosecond);
}

TraceEvent with_cpu_time(TraceEvent event, const Clocks& clocks) {
  event.object = clocks.user;
  event.amount = clocks.system;
  return event;
}

}  // namespace

CallTracer::CallTracer(const std::string& folder, void (*on_exit)())
    : trace_(folder), on_exit_(on_exit), profiler_(trace_, [this](const Profiler::Step& step) {
        time_phase(Call::attach, [&] {
          TraceWriter::Cursor& cursor = this_thread().cursor;
          TraceEvent& event = trace_.next(cursor) = {.began = this_thread().clock.now(),
                                                     .function = function_id("attach")};
          cursor.begin();
          step();
          event.ended = this_thread().clock.now();
          cursor.end();
        });
      }) {
  describe_launcher(trace_);
  if (environment_variable(protocol::kTapRecordVariable))
    recorder_.emplace(folder, trace_, conditionals_);
}

// The event is written straight into the trace, because copying a newly built one stalls the CPU.
template <typename Describe, typename Complete>
[[gnu::always_inline]] inline CUresult CallTracer::trace_call(const DriverCall& call,
                                                              Describe describe,
                                                              Complete complete) {
  ThreadState& thread = call.thread;
  TraceEvent& written = trace_.next(thread.cursor);
  describe(written);
  written.began = thread.clock.now();
  thread.cursor.begin();
  const CUresult result = call.pass_on();
  written.ended = thread.clock.now();
  written.result = static_cast<std::uint16_t>(result);
  complete(written);
  const unsigned stands_for =
      always_has_site(written, call.function.call, std::exchange(thread.last_ended, written.ended))
          ? 1
          : thread.sampler.count_if_due(written, call.function.call, &call);
  thread.cursor.end();
  if (stands_for > 0) sites_.add_site(stands_for);
  return result;
}

template <typename Complete>
CUresult CallTracer::pass_on(const DriverCall& call, const TraceEvent& event, Complete complete) {
  return trace_call(
      call, [&](TraceEvent& written) { written = event; }, complete);
}

CUresult CallTracer::pass_on(const DriverCall& call, const TraceEvent& event) {
  return pass_on(call, event, [](TraceEvent& /*written*/) {});
}

CUresult CallTracer::pass_on(const DriverCall& call, std::uint8_t flags) {
  return trace_call(
      call, [&](TraceEvent& written) { call.describe(written, flags); },
      [](TraceEvent& /*written*/) {});
}

CUresult CallTracer::watch(const DriverCall& call) {
  switch (call.function.call) {
    case Call::kernel:
      if (is_first_use(call)) return load_code(call);
      [[fallthrough]];
    case Call::host_function:
    case Call::memset:
    case Call::copy:
    case Call::record_event:
    case Call::await_event:
      return pass_on(call, capture_flag(call));
    case Call::allocate:
    case Call::pin:
    case Call::free:
      return allocate(call);
    case Call::query:
      return is_slow_query(call) ? pass_on(call) : call.pass_on();
    case Call::init:
      return has_begun_.exchange(true) ? call.pass_on() : initialize(call);
    case Call::context:
      return create_context(call);
    case Call::module:
      return call.function.places.subject < 0 || is_first_use(call) ? load_code(call)
                                                                    : call.pass_on();
    case Call::wait:
    case Call::blocking_copy:
      return wait(call);
    case Call::add_node: {
      const CUresult result = call.pass_on();
      if (result == CUDA_SUCCESS) conditionals_.note(call);
      return result;
    }
    case Call::begin_capture:
      return begin_capture(call);
    case Call::end_capture:
      return end_capture(call);
    case Call::instantiate:
      return instantiate(call);
    case Call::launch:
      return launch(call);
    case Call::update:
      return update(call);
    case Call::destroy_executable:
      return destroy_executable(call);
    default:
      return pass_on(call);
  }
}

void CallTracer::notice_cupti() {
  if (!profiler_.notice_cupti()) return;
  trace_.add_now({.function = function_id("own_profiler")});
  sites_.add_site();
}

void CallTracer::add_range(const std::string& name, Nanoseconds began, Nanoseconds ended,
                           bool is_nested) {
  trace_.add({.began = began,
              .ended = ended,
              .subject = range_names_.number_of(name),
              .function = function_id("range"),
              .flags = is_nested ? TraceEvent::kNested : std::uint8_t{0}});
}

void CallTracer::at_exit() {
  if (has_exited_.exchange(true)) return;
  trace_.add_now({.function = function_id("exit")});
  device_timer_.collect();
  profiler_.at_exit();
  if (device_work_) device_work_->add_events();
}

void CallTracer::time_phase(Call phase, const std::function<void()>& work) {
  const Clocks began = Clocks::now();
  work();
  trace_.add_now(with_cpu_time(
      {.detail = static_cast<std::uint32_t>(phase), .function = function_id("cpu_time")},
      Clocks::now() - began));
  // Exit handlers run in reverse order, and ours must run before those that CUDA has added. So it
  // is registered again after the first call of each phase.
  const unsigned bit = 1U << static_cast<unsigned>(phase);
  if ((phases_.fetch_or(bit) & bit) == 0 && std::atexit(on_exit_) != 0) trace_.count_dropped();
}

CUresult CallTracer::pass_on_in_phase(const DriverCall& call, const TraceEvent& event) {
  CUresult result = CUDA_SUCCESS;
  time_phase(event.phase(), [&] { result = pass_on(call, event); });
  return result;
}

CUresult CallTracer::initialize(const DriverCall& call) {
  describe_libraries(trace_);
  trace_.add_now(with_cpu_time({.function = function_id("driver_entered")}, Clocks::now()));
  describe_process(trace_);
  cache_folders_.note_changes(trace_);
  profiler_.before_init([&](CuptiTracer& tracer) {
    if (recorder_) recorder_->take_kernel_times(tracer);
    if (environment_variable(protocol::kTapWorkVariable)) device_work_.emplace(trace_, tracer);
  });
  return pass_on_in_phase(call, call.event());
}

// Libraries retain the primary context again and again, and only the first call creates it.
CUresult CallTracer::create_context(const DriverCall& call) {
  const bool is_primary = call.function.id == function_id("cuDevicePrimaryCtxRetain");
  const bool is_green = call.function.id == function_id("cuGreenCtxCreate");
  auto device = static_cast<CUdevice>(call.words[is_green ? 2 : 1]);
  unsigned flags = 0;
  int is_active = 0;
  if (is_primary &&
      GRAPHBENCH_REAL(cuDevicePrimaryCtxGetState, device, &flags, &is_active) == CUDA_SUCCESS &&
      is_active != 0 && has_context_)
    return call.pass_on();

  const CUresult result = pass_on_in_phase(call, call.event());
  if (result != CUDA_SUCCESS || has_context_.exchange(true)) return result;
  if (is_primary || is_green || GRAPHBENCH_REAL(cuCtxGetDevice, &device) == CUDA_SUCCESS)
    describe_gpu(device, trace_);
  CUcontext context = *call.pointer<CUcontext*>(0);
  if (!is_green ||
      GRAPHBENCH_REAL(cuCtxFromGreenCtx, &context, *call.pointer<CUgreenCtx*>(0)) == CUDA_SUCCESS)
    profiler_.after_first_context(context);
  return result;
}

CUresult CallTracer::load_code(const DriverCall& call) {
  TraceEvent event = call.event();
  if (call.function.call == Call::kernel) event.flags = capture_flag(call) | TraceEvent::kFirstUse;
  CUresult result = CUDA_SUCCESS;
  time_phase(Call::module, [&] {
    result = pass_on(call, event, [&](TraceEvent& written) {
      if (counts_code_ && written.result == CUDA_SUCCESS && event.info().loads_module())
        written.amount = module_bytes(call);
      if (written.result == CUDA_SUCCESS) written.flags |= signs_of_compiling(call, written);
    });
  });
  if (result == CUDA_SUCCESS && call.function.call == Call::kernel && event.subject != 0)
    describe_kernel(event.subject, trace_);
  if (event.info().loads_module()) cache_folders_.note_changes(trace_);
  return result;
}

// Under lazy loading, code is loaded or compiled by whichever call first needs it.
bool CallTracer::is_first_use(const DriverCall& call) {
  const ArgumentPlaces& places = call.function.places;
  std::uint64_t key = (places.subject >= 0 ? call.words[places.subject] : 0) ^
                      (std::uint64_t{call.function.id} << 54);
  if (places.name >= 0 && call.words[places.name] != 0)
    key ^= std::hash<std::string_view>()(call.pointer<const char*>(places.name));
  std::uint64_t& recent = call.thread.recent_uses[mixed(key) % call.thread.recent_uses.size()];
  return std::exchange(recent, key) != key && first_uses_.is_first(key);
}

std::uint8_t CallTracer::capture_flag(const DriverCall& call) const {
  return captures_.any_is_open() && Captures::include(call.stream()) ? TraceEvent::kCaptured : 0;
}

CUresult CallTracer::wait(const DriverCall& call) {
  const CUresult result = pass_on(call);
  if (result != CUDA_SUCCESS) return result;
  device_timer_.collect();
  if (recorder_ && !captures_.any_is_open()) recorder_->note_wait();
  if (device_work_ && !captures_.any_is_open()) device_work_->collect();
  return result;
}

CUresult CallTracer::allocate(const DriverCall& call) {
  const ArgumentPlaces& places = call.function.places;
  TraceEvent event = call.event();
  if (places.stream >= 0) event.flags = capture_flag(call);
  return pass_on(call, event, [&](TraceEvent& written) {
    if (written.result == CUDA_SUCCESS && places.made >= 0 && call.words[places.made] != 0)
      written.subject = *call.pointer<const Word*>(places.made);
  });
}

std::optional<Memory> CallTracer::memory_if_asked() const {
  return reads_memory_ && !captures_.any_is_open() ? Memory::now() : std::nullopt;
}

void CallTracer::add_growth(std::uint64_t handle, std::optional<Memory> before) {
  const std::optional<Memory> after = before ? Memory::now() : std::nullopt;
  if (!after) return;
  trace_.add_now({.subject = handle,
                  .object = static_cast<std::uint64_t>(after->device - before->device),
                  .amount = static_cast<std::uint64_t>(after->host - before->host),
                  .function = function_id("memory")});
}

CUresult CallTracer::begin_capture(const DriverCall& call) {
  const std::optional<Memory> in_use = memory_if_asked();
  const TraceEvent event{.object = Captures::key_of(call.stream()), .function = call.function.id};
  const CUresult result = pass_on(call, event);
  if (result == CUDA_SUCCESS) captures_.begin(event.object, in_use);
  return result;
}

CUresult CallTracer::end_capture(const DriverCall& call) {
  TraceEvent event{.object = Captures::key_of(call.stream()), .function = call.function.id};
  const CUresult result = pass_on(call, event, [&](TraceEvent& written) {
    if (written.result == CUDA_SUCCESS && call.words[1] != 0)
      event.subject = written.subject = *call.pointer<const Word*>(1);
  });
  const std::optional<Memory> before = captures_.end(event.object);
  if (event.subject != 0) add_growth(event.subject, before);
  return result;
}

CUresult CallTracer::instantiate(const DriverCall& call) {
  const std::optional<Memory> before = memory_if_asked();
  const CloneWatch clones;
  TraceEvent event{.object = call.words[1], .function = call.function.id};
  const CUresult result = pass_on(call, event, [&](TraceEvent& written) {
    if (written.result != CUDA_SUCCESS) return;
    written.subject = *call.pointer<const Word*>(0);
    written.amount = contents_.describe(call.pointer<CUgraph>(1));
    written.detail = ++instantiations_;
    event = written;
  });
  if (result != CUDA_SUCCESS) return result;
  executables_.add(event.subject, event.detail);
  if (device_work_) device_work_->note_instantiation(*call.pointer<CUgraphExec*>(0), event.amount);
  add_growth(event.subject, before);
  if (recorder_) recorder_->note_instantiation(event.detail, call, !captures_.any_is_open());
  return result;
}

CUresult CallTracer::launch(const DriverCall& call) {
  const Word executable = call.words[0];
  const bool may_disturb = !captures_.any_is_open();
  if (may_disturb) profiler_.before_graph_launch();
  if (may_disturb && device_work_) device_work_->collect();
  Executables::Entry* graph = executables_.find(executable);
  const std::uint32_t launch = graph != nullptr ? graph->count_launch() : 0;
  const std::optional<Memory> before = launch == 1 ? memory_if_asked() : std::nullopt;
  std::optional<DeviceTimer::Sample> sample;
  if (may_disturb && graph != nullptr && is_timed_on_device(launch))
    sample = device_timer_.begin(graph->number, call.stream());
  const CUresult result = pass_on(call, sample ? TraceEvent::kSampled : capture_flag(call));
  if (result != CUDA_SUCCESS) return result;
  if (sample) device_timer_.end(std::move(*sample), call.stream());
  if (before) add_growth(executable, before);
  return result;
}

CUresult CallTracer::update(const DriverCall& call) {
  TraceEvent event = call.event();
  event.object = call.words[1];
  const CUresult result = pass_on(call, event, [&](TraceEvent& written) {
    if (written.result == CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE)
      written.detail = why_update_failed(call);
  });
  if (result == CUDA_SUCCESS && recorder_)
    recorder_->note_update(executables_.number_of(event.subject), call);
  return result;
}

// The handle is forgotten first, because another thread may get it again at once.
CUresult CallTracer::destroy_executable(const DriverCall& call) {
  const TraceEvent event = call.event();
  device_timer_.collect();
  if (recorder_) recorder_->note_destruction(executables_.number_of(event.subject));
  executables_.remove(event.subject);
  return pass_on(call, event);
}

}  // namespace graphbench::tap
