// Makes the one CallTracer of a process when it is first needed, and a new one after a fork.
#include "bench/tap/tap.h"

#include <pthread.h>

#include "bench/protocol/tap.h"
#include "bench/tap/call_tracer.h"
#include "bench/tap/fatal_signals.h"
#include "bench/tap/own_files.h"
#include "bench/tap/thread_state.h"

namespace graphbench::tap {
namespace {

class InTap {
 public:
  explicit InTap(ThreadState& thread) : thread_(thread) { thread.is_in_tap = true; }
  InTap(const InTap&) = delete;
  InTap& operator=(const InTap&) = delete;
  ~InTap() { thread_.is_in_tap = false; }

 private:
  ThreadState& thread_;
};

/// Never destroyed, because calls come until the process ends.
std::atomic<CallTracer*> process_tracer;
/// In a forked child, this holds the parent's tracer, so that a leak checker does not report it. It
/// is never used again, because its locks may be held.
std::atomic<CallTracer*> parents_tracer;
std::atomic<bool> has_tried_to_watch;

void on_exit_of_process() {
  if (process_tracer == nullptr || this_thread().is_in_tap) return;
  const InTap in_tap(this_thread());
  process_tracer.load()->at_exit();
}

void on_signal(int signal) {
  if (CallTracer* tracer = process_tracer) tracer->trace().note_signal(signal);
}

[[gnu::noinline]] void start_watching() {
  const std::scoped_lock lock(setup_mutex());
  if (has_tried_to_watch) return;
  const std::optional<std::string> folder = environment_variable(protocol::kTapFolderVariable);
  try {
    if (folder) process_tracer = new CallTracer(*folder, on_exit_of_process);
    if (folder) watch_fatal_signals(on_signal);
  } catch (const std::system_error& error) {
    report_file_error(*folder, error.code());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "graphbench cannot watch this process: %s\n", error.what());
  }
  has_tried_to_watch = true;
}

/// Null if this process is not watched, or this thread is in the tap already.
CallTracer* find_tracer(const ThreadState& thread = this_thread()) {
  if (thread.is_in_tap) return nullptr;
  if (!has_tried_to_watch) start_watching();
  return process_tracer;
}

void after_fork_in_parent() {
  if (CallTracer* tracer = process_tracer) tracer->notice_fork();
  setup_mutex().unlock();
}

// A forked child must not write to its parent's trace.
void after_fork_in_child() {
  if (process_tracer != nullptr) parents_tracer = process_tracer.exchange(nullptr);
  has_tried_to_watch = false;
  this_thread() = {};
  setup_mutex().unlock();
}

[[gnu::constructor]] void on_load() {
  if (pthread_atfork([] { setup_mutex().lock(); }, after_fork_in_parent, after_fork_in_child) != 0)
    has_tried_to_watch = true;
}

}  // namespace

std::mutex& setup_mutex() {
  static std::mutex mutex;
  return mutex;
}

CUresult watch(const DriverCall& call) {
  CallTracer* tracer = find_tracer(call.thread);
  if (tracer == nullptr) return call.pass_on();
  const InTap in_tap(call.thread);
  return tracer->watch(call);
}

void notice_cupti() {
  if (CallTracer* tracer = find_tracer()) tracer->notice_cupti();
}

void notice_unwatched_function() {
  if (CallTracer* tracer = find_tracer()) tracer->trace().count_dropped();
}

void add_range(const std::string& name, Nanoseconds began, Nanoseconds ended, bool is_nested) {
  if (CallTracer* tracer = find_tracer()) tracer->add_range(name, began, ended, is_nested);
}

}  // namespace graphbench::tap
