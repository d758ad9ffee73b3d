#include "bench/tap/tap.h"

#include <pthread.h>
#include <unistd.h>

#include "bench/tap/device_timer.h"
#include "bench/tap/facts.h"
#include "bench/tap/first_uses.h"
#include "bench/tap/loaded_code.h"
#include "bench/tap/own_files.h"
#include "bench/tap/profiler.h"
#include "bench/tap/real_driver.h"
#include "bench/tap/recorder.h"
#include "bench/tap/thread_state.h"

namespace graphbench::tap {
namespace {

thread_local ThreadState this_thread;

/// Counts instantiations, since each may give out the handle of a graph that is gone.
std::atomic<std::uint32_t> instantiations;

class InTap {
 public:
  InTap() { this_thread.is_in_tap = true; }
  InTap(const InTap&) = delete;
  InTap& operator=(const InTap&) = delete;
  ~InTap() { this_thread.is_in_tap = false; }
};

struct TimedCall {
  CUresult result;
  Nanoseconds began;
  Nanoseconds ended;

  [[nodiscard]] bool succeeded() const { return result == CUDA_SUCCESS; }
  [[nodiscard]] Nanoseconds took() const { return ended - began; }
};

void on_exit_of_process();

/// Watches one process. It is never destroyed, because calls come until the process ends.
class Tap {
 public:
  explicit Tap(const std::string& folder) : log_(folder) {
    log_->rank = launcher_rank();
    log_->pid = getpid();
    if (environment_variable(protocol::kTapRecordVariable)) recorder_.emplace(folder);
  }

  CUresult watch(const DriverCall& call) { return note_result(dispatch(call)); }

  CUresult note_result(CUresult result) {
    if (result != CUDA_SUCCESS && log_->fault == 0 && Failure{.cuda_error = result}.is_gpu_fault())
      log_->fault = result;
    return result;
  }

  void notice_cupti() {
    if (!is_under_tool_ && !log_->profiler.has_attached) graphs_.note_own_profiler(thread_log());
  }

  void add_range(const std::string& name, Nanoseconds took) {
    const std::scoped_lock lock(range_mutex_);
    auto known = range_numbers_.find(name);
    if (known == range_numbers_.end()) {
      const std::uint32_t number = next_number(log_, log_->ranges, log_->range_count);
      if (number == 0) return log_->ranges[0].durations.add(took);
      log_->ranges[number].name.append(name);
      known = range_numbers_.emplace(name, number).first;
    }
    log_->ranges[known->second].durations.add(took);
  }

  void at_exit() {
    if (log_->exit_began.wall != 0) return;
    log_->exit_began = Clocks::now();
    device_timer_.collect();
    profiler_.at_exit();
  }

 private:
  CUresult dispatch(const DriverCall& call) {
    switch (call.kind()) {
      case Call::init:
        return has_begun_.exchange(true) ? call.pass_on() : initialize(call);
      case Call::context:
        return create_context(call);
      case Call::module:
      case Call::kernel:
        return may_load_code(call) ? load_code(call) : call.pass_on();
      case Call::add_node:
        return add_node(call);
      case Call::synchronize:
        return synchronize(call);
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
      default:
        return destroy(call);
    }
  }

  protocol::ThreadLog& thread_log() {
    if (this_thread.log == nullptr)
      this_thread.log = &log_->threads[std::min(thread_count_++, log_->threads.size() - 1)];
    return *this_thread.log;
  }

  TimedCall pass_on_timed(const DriverCall& call, std::uint32_t graph = 0) {
    protocol::ThreadLog& thread = thread_log();
    const Nanoseconds began = thread.began = monotonic_now();
    thread.in_flight = call.kind();
    if (protocol::is_graph_call(call.kind())) {
      thread.last_graph_call = call.kind();
      thread.last_graph = graph;
      thread.last_graph_call_began = began;
    }
    const CUresult result = call.pass_on();
    const Nanoseconds ended = monotonic_now();
    thread.in_flight = Call::none;
    return {result, began, ended};
  }

  void time_phase(Call phase, const std::function<void()>& work) {
    protocol::ThreadLog& thread = thread_log();
    const Clocks began = Clocks::now();
    thread.began = log_->last_startup_call = began.wall;
    thread.in_flight = phase;
    work();
    const Clocks ended = Clocks::now();
    thread.in_flight = Call::none;
    const std::scoped_lock lock(phase_mutex_);
    Clocks& total = log_->phases.at(static_cast<std::size_t>(phase));
    // Handlers run in reverse order, and this one should come before those that CUDA has added.
    if (total.wall == 0 && std::atexit(on_exit_of_process) != 0) log_->exit_began.wall = -1;
    total = total + (ended - began);
    log_->last_startup_call = ended.wall;
  }

  CUresult pass_on_in_phase(const DriverCall& call, Call phase) {
    CUresult result = CUDA_SUCCESS;
    time_phase(phase, [&] { result = call.pass_on(); });
    return result;
  }

  void note_start(Call call, CUresult result) {
    log_->start_error = result;
    log_->failed_start = result == CUDA_SUCCESS ? Call::none : call;
  }

  CUresult initialize(const DriverCall& call) {
    if (counts_code_) count_libraries(log_->code);
    log_->driver_entered = Clocks::now();
    describe_process(log_);
    profiler_.before_init([&](CuptiTracer& tracer) {
      if (recorder_) recorder_->take_kernel_times(tracer);
    });
    const CUresult result = pass_on_in_phase(call, Call::init);
    note_start(Call::init, result);
    return result;
  }

  // Libraries retain the primary context again and again, and only the first call creates it.
  CUresult create_context(const DriverCall& call) {
    const bool is_primary = std::string_view(call.function.watched->name) != "cuCtxCreate";
    auto device = static_cast<CUdevice>(call.words[1]);
    unsigned flags = 0;
    int is_active = 0;
    if (is_primary &&
        GRAPHBENCH_REAL(cuDevicePrimaryCtxGetState, device, &flags, &is_active) == CUDA_SUCCESS &&
        is_active != 0 && has_context_)
      return call.pass_on();

    const CUresult result = pass_on_in_phase(call, Call::context);
    if (!has_context_ && log_->failed_start != Call::init) note_start(Call::context, result);
    if (result != CUDA_SUCCESS || has_context_.exchange(true)) return result;
    log_->has_context = true;
    log_->context_made = monotonic_now();
    if (is_primary || GRAPHBENCH_REAL(cuCtxGetDevice, &device) == CUDA_SUCCESS)
      describe_gpu(device, log_);
    profiler_.after_first_context(*call.pointer<CUcontext*>(0));
    return result;
  }

  CUresult load_code(const DriverCall& call) {
    const CUresult result = pass_on_in_phase(call, Call::module);
    if (counts_code_ && result == CUDA_SUCCESS) count_module(call, log_->code);
    return result;
  }

  bool may_load_code(const DriverCall& call) {
    const Watched& watched = *call.function.watched;
    if (watched.subject < 0) return true;
    std::uint64_t key = call.words[watched.subject] ^ (reinterpret_cast<Word>(&watched) << 40);
    if (watched.subject_name >= 0 && call.words[watched.subject_name] != 0)
      key ^= std::hash<std::string_view>()(call.pointer<const char*>(watched.subject_name));
    return first_uses_.is_first(key);
  }

  CUresult synchronize(const DriverCall& call) {
    protocol::ThreadLog& thread = thread_log();
    thread.began = monotonic_now();
    thread.in_flight = Call::synchronize;
    const CUresult result = call.pass_on();
    thread.in_flight = Call::none;
    if (result != CUDA_SUCCESS) return result;
    device_timer_.collect();
    if (recorder_ && !graphs_.is_capturing()) recorder_->note_wait();
    return result;
  }

  CUresult add_node(const DriverCall& call) {
    const CUresult result = call.pass_on();
    if (result == CUDA_SUCCESS && recorder_) recorder_->note_new_node(call);
    return result;
  }

  [[nodiscard]] std::optional<Memory> memory_if_asked() const {
    return reads_memory_ && !graphs_.is_capturing() ? Memory::now() : std::nullopt;
  }

  CUresult begin_capture(const DriverCall& call) {
    const std::optional<Memory> in_use = memory_if_asked();
    const TimedCall timed = pass_on_timed(call);
    if (timed.succeeded()) graphs_.begin_capture(call.stream(0), timed.began, in_use);
    return timed.result;
  }

  CUresult end_capture(const DriverCall& call) {
    const TimedCall timed = pass_on_timed(call);
    const auto* graph = call.pointer<CUgraph*>(1);
    graphs_.end_capture(call.stream(0), timed.succeeded() && graph != nullptr ? *graph : nullptr,
                        timed.ended, reads_memory_ ? Memory::now() : std::nullopt);
    return timed.result;
  }

  CUresult instantiate(const DriverCall& call) {
    const std::optional<Memory> before = memory_if_asked();
    const CloneWatch clones;
    const TimedCall timed = pass_on_timed(call);
    if (!timed.succeeded()) return timed.result;
    const std::uint32_t number =
        graphs_.add(*call.pointer<CUgraphExec*>(0), call.pointer<CUgraph>(1), timed.took());
    ++instantiations;
    thread_log().last_graph = number;
    if (before) graphs_.add_memory(number, before, Memory::now());
    if (recorder_) recorder_->note_instantiation(number, call, !graphs_.is_capturing());
    return timed.result;
  }

  CUresult launch(const DriverCall& call) {
    auto* executable = call.pointer<CUgraphExec>(0);
    if (!graphs_.is_capturing()) profiler_.before_graph_launch();
    const std::uint32_t generation = instantiations;
    const Graphs::Launch launch = graphs_.begin_launch(executable, thread_log());
    const std::optional<Memory> before = launch.is_first ? memory_if_asked() : std::nullopt;
    auto sample =
        launch.is_sampled ? device_timer_.begin(launch.number, call.stream(1)) : std::nullopt;
    const TimedCall timed = pass_on_timed(call, launch.number);
    if (!timed.succeeded()) return timed.result;
    if (sample) device_timer_.end(std::move(*sample), call.stream(1));
    if (recorder_) recorder_->note_launch(launch.number);
    KnownGraph& known = this_thread.known_graph(executable);
    // The graph that loses its place here must not lose the start of its step with it.
    if (known.executable != nullptr) graphs_.note_last_launch(known.number, known.last_launch);
    graphs_.end_launch(launch, timed.began, timed.took());
    // A list of pending launches has one writer, and the last threads share theirs.
    const bool may_be_plain = this_thread.log != &log_->threads.back() && !recorder_;
    known = {executable, launch.number, may_be_plain ? launch.plain_launches_left : 0, generation,
             launch.is_first ? 0 : timed.began};
    if (before) graphs_.add_memory(launch.number, before, Memory::now());
    return timed.result;
  }

  // The second argument is a graph in cuGraphExecUpdate. Elsewhere it is a node, and no capture's.
  CUresult update(const DriverCall& call) {
    const std::uint32_t number = graphs_.number_of(call.pointer<CUgraphExec>(0));
    const TimedCall timed = pass_on_timed(call, number);
    if (!timed.succeeded()) return timed.result;
    graphs_.add_update(number, call.pointer<CUgraph>(1), timed.took());
    if (recorder_) recorder_->note_update(number, call, timed.took());
    return timed.result;
  }

  // A handle is forgotten first, because another thread may get it again at once.
  CUresult destroy(const DriverCall& call) {
    std::uint32_t number = 0;
    if (call.kind() == Call::destroy_graph) {
      graphs_.forget(call.pointer<CUgraph>(0));
    } else {
      device_timer_.collect();
      number = graphs_.number_of(call.pointer<CUgraphExec>(0));
      graphs_.forget(call.pointer<CUgraphExec>(0));
      if (recorder_) recorder_->note_destruction(number);
    }
    return pass_on_timed(call, number).result;
  }

  LogFile log_;
  Graphs graphs_{log_};
  DeviceTimer device_timer_{graphs_};
  Profiler profiler_{log_, [this](const Profiler::Step& step) { time_phase(Call::attach, step); }};
  std::optional<Recorder> recorder_;
  bool reads_memory_ = environment_variable(protocol::kTapMemoryVariable).has_value();
  bool counts_code_ = environment_variable(protocol::kTapCodeVariable).has_value();
  /// A tool brings a CUPTI that is not the program's.
  bool is_under_tool_ = environment_variable("CUDA_INJECTION64_PATH").has_value();
  std::atomic<bool> has_begun_ = false;
  std::atomic<bool> has_context_ = false;
  std::atomic<std::size_t> thread_count_ = 0;
  std::mutex phase_mutex_;
  std::mutex range_mutex_;
  std::unordered_map<std::string, std::uint32_t> range_numbers_;
  FirstUses first_uses_;
};

std::atomic<Tap*> process_tap;
/// Never used again, since its locks may be held. This keeps it from a leak checker's report.
std::atomic<Tap*> parents_tap;
std::atomic<bool> has_tried_to_watch;

/// Null if this process is not watched.
Tap* find_tap() {
  if (has_tried_to_watch) return process_tap;
  const std::scoped_lock lock(setup_mutex());
  if (has_tried_to_watch) return process_tap;
  const std::optional<std::string> folder = environment_variable(protocol::kTapFolderVariable);
  try {
    if (folder) process_tap = new Tap(*folder);
  } catch (const std::system_error& error) {
    report_file_error(*folder, error.code());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "graphbench cannot watch this process: %s\n", error.what());
  }
  has_tried_to_watch = true;
  return process_tap;
}

void on_exit_of_process() {
  if (process_tap == nullptr || this_thread.is_in_tap) return;
  const InTap in_tap;
  process_tap.load()->at_exit();
}

// A forked child must not write to its parent's log.
void after_fork_in_child() {
  if (process_tap != nullptr) parents_tap = process_tap.exchange(nullptr);
  has_tried_to_watch = false;
  this_thread = {};
  setup_mutex().unlock();
}

[[gnu::noinline]] CUresult watch_in_full(const DriverCall& call) {
  Tap* tap = this_thread.is_in_tap ? nullptr : find_tap();
  if (tap == nullptr) return call.pass_on();
  const InTap in_tap;
  return tap->watch(call);
}

[[gnu::constructor]] void on_load() {
  if (pthread_atfork([] { setup_mutex().lock(); }, [] { setup_mutex().unlock(); },
                     after_fork_in_child) != 0)
    has_tried_to_watch = true;
}

}  // namespace

std::mutex& setup_mutex() {
  static std::mutex mutex;
  return mutex;
}

CUresult watch(const DriverCall& call) {
  if (call.kind() != Call::launch) return watch_in_full(call);
  ThreadState& thread = this_thread;
  KnownGraph* graph = thread.find_plain_launch(call.pointer<CUgraphExec>(0), instantiations);
  if (graph == nullptr) return watch_in_full(call);
  const CUresult result = thread.launch_plainly(*graph, call);
  return result == CUDA_SUCCESS ? result : process_tap.load()->note_result(result);
}

void notice_cupti() {
  if (Tap* tap = this_thread.is_in_tap ? nullptr : find_tap()) tap->notice_cupti();
}

void add_range(const std::string& name, Nanoseconds took) {
  if (Tap* tap = find_tap()) tap->add_range(name, took);
}

}  // namespace graphbench::tap
