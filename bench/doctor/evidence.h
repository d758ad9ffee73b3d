#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "bench/machine/xid.h"
#include "model/audit.h"
#include "model/process_start.h"
#include "model/result.h"
#include "support/clock.h"
#include "support/strings.h"

/// All that `graphbench doctor` saw, with no judgement in it.
namespace graphbench::doctor {

/// How a start differed from a plain one.
enum class Experiment {
  first,    ///< plain, before anything else has touched the GPU
  again,    ///< plain
  control,  ///< graphbench's own start, beside those of the user's program
  held,     ///< while another process has a context
  gpus,     ///< with only some GPUs visible
  lazy,
  eager,
  jit_off,
  jit_cold,     ///< with an empty private JIT cache
  jit_warm,     ///< with the same cache again
  connections,  ///< with CUDA_DEVICE_MAX_CONNECTIONS unset, or with 1 if it was unset already
  concurrent,   ///< the slowest of kConcurrentStarts of graphbench's own
};

inline constexpr int kConcurrentStarts = 4;

inline std::string_view experiment_name(Experiment experiment) {
  constexpr std::array<std::string_view, 12> kNames = {
      "first", "again",   "control",  "held",     "gpus",        "lazy",
      "eager", "jit_off", "jit_cold", "jit_warm", "connections", "concurrent"};
  return kNames.at(static_cast<std::size_t>(experiment));
}

struct PhaseTime {
  std::string phase;
  Clocks took;
};

/// What one thread was found doing, in one or more samples of one phase.
struct ThreadView {
  std::string phase;
  int id = 0;
  std::string name;
  /// As in ps: R, S, D...
  char state = '?';
  // Each is empty if it could not be read, or if the thread was running.
  std::string wait_channel;
  std::string system_call;
  std::string kernel_stack;
  int samples = 0;
  /// The time spent between each of those samples and the one before it, summed.
  Clocks spent;
};

struct Start {
  Experiment experiment = Experiment::first;
  /// For Experiment::gpus: which of the visible ones it saw.
  std::vector<int> gpus;
  /// In order. A phase that was not observed is absent.
  std::vector<PhaseTime> phases;
  /// From exec to the end of the process.
  Nanoseconds lasted = 0;
  /// If the start was stopped, the time of its last phase is only a lower bound.
  std::optional<Failure> failure;
  /// What the process said of its driver and GPU.
  Context facts;
  std::vector<ThreadView> threads;
  /// For a user's program, the processes that used the GPU. `pid` is the one that `phases`
  /// describes.
  std::vector<ProcessStart> processes;
  int pid = 0;
  /// The audit of a plain start of a user's program. It covers only the start, and no steps.
  Audit audit;
  /// The bytes read from storage, by phase. A phase too short to be sampled is absent.
  std::map<std::string, std::int64_t> bytes_read;

  /// How long a query to NVML took that another process began during the stall.
  std::optional<Nanoseconds> nvml_took;
  /// How long the calls of a context that was running already were held up.
  std::optional<Nanoseconds> context_blocked;

  // What changed on the machine while it ran. Each is absent if it could not be read.
  std::optional<std::int64_t> cache_growth_bytes;
  std::optional<std::int64_t> compaction_stalls;
  std::optional<Nanoseconds> memory_wait;
  std::vector<Xid> xids;
  /// The PCI addresses of the GPUs that were runtime-suspended just before it.
  std::vector<std::string> suspended_gpus;

  /// Zero if it has no such phase.
  [[nodiscard]] Clocks time_in(std::string_view phase) const {
    const auto found = std::ranges::find(phases, phase, &PhaseTime::phase);
    return found != phases.end() ? found->took : Clocks{};
  }

  [[nodiscard]] std::int64_t bytes_read_in(const std::string& phase) const {
    return bytes_read.contains(phase) ? bytes_read.at(phase) : 0;
  }

  /// Returns the process that `pid` names, or an empty one if the tap did not see it.
  [[nodiscard]] ProcessStart process() const {
    const auto found = std::ranges::find(processes, pid, &ProcessStart::pid);
    return found != processes.end() ? *found : ProcessStart();
  }

  [[nodiscard]] bool has_phase(std::string_view phase) const {
    return std::ranges::find(phases, phase, &PhaseTime::phase) != phases.end();
  }

  /// Whether it ran to its end or to the time-out, so that its times mean something.
  [[nodiscard]] bool is_timed() const {
    return !failure || failure->kind == Failure::Kind::timeout;
  }
};

struct OldXid {
  Xid xid;
  /// How old the Xid was when doctor began.
  Nanoseconds age = 0;
};

struct Machine {
  Context facts;
  /// In NVML's order.
  std::vector<Context> gpus;
  std::vector<OldXid> old_xids;
  /// What could not be read, and why.
  Context unread;
  /// How long NVML's answers took with no start under way.
  std::optional<Nanoseconds> nvml_took;

  /// The value, or an empty one.
  [[nodiscard]] std::string fact(const std::string& key) const { return value_in(facts, key); }

  [[nodiscard]] std::size_t count_gpus(const std::string& key, std::string_view value) const {
    return std::ranges::count_if(gpus,
                                 [&](const Context& gpu) { return value_in(gpu, key) == value; });
  }
};

struct Evidence {
  /// The user's program, with credentials masked; empty if the starts are graphbench's own.
  std::vector<std::string> command;
  /// A phase that takes longer than this is slow.
  Nanoseconds slow = kSecond;
  /// In the order in which they ran.
  std::vector<Start> starts;
  Machine machine;
  /// The experiments for which the budget had no room.
  std::vector<Experiment> not_tried;
  /// Why the experiments ended early. It is empty if they did not.
  std::string cut_short;
};

// The keys of the facts that only doctor has.
inline constexpr const char* kConnectionsKey = "env_CUDA_DEVICE_MAX_CONNECTIONS";
inline constexpr const char* kLoadingKey = "env_CUDA_MODULE_LOADING";
/// "usable", "disabled", "unwritable" or "full".
inline constexpr const char* kJitCacheKey = "jit_cache";
inline constexpr const char* kPreloadKey = "preloaded_libraries";
/// The preloaded libraries that name CUDA's entry points.
inline constexpr const char* kCudaHooksKey = "preloaded_cuda_hooks";
inline constexpr const char* kKernelLogKey = "kernel_log";
inline constexpr const char* kPowerKey = "runtime_power";
/// "present" or "absent".
inline constexpr const char* kMpsPipeKey = "mps_control_pipe";
inline constexpr const char* kDeviceNodesKey = "device_nodes";
inline constexpr const char* kFreeMemoryKey = "memory_available";
inline constexpr const char* kHmmKey = "uvm_disable_hmm";
inline constexpr const char* kLibraryPathKey = "env_LD_LIBRARY_PATH";
/// These two are keys of Machine::unread.
inline constexpr const char* kThreadStackKey = "thread_stack";
inline constexpr const char* kBytesReadKey = "bytes_read";
/// A fact of one start, which says why some phases of the user's program could not be told apart.
inline constexpr const char* kUnobservedKey = "unobserved";

}  // namespace graphbench::doctor
