#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "support/clock.h"

/// What passes between the runner and the tap, the library that times a user's program from
/// inside. The runner sets variables. Each process keeps a ProcessLog in a mapped file, which
/// outlives a crash and never grows. Both sides come from one build, so the layout has no version.
namespace graphbench::protocol {

/// Where the logs go. With no such variable the tap only passes calls on.
inline constexpr const char* kTapFolderVariable = "GRAPHBENCH_TAP_FOLDER";
inline constexpr const char* kTapStateVariable = "GRAPHBENCH_TAP_STATE";
/// The CUPTI that the user asked for, and the one for a program that has none of its own.
inline constexpr const char* kTapCuptiVariable = "GRAPHBENCH_TAP_CUPTI";
inline constexpr const char* kTapDefaultCuptiVariable = "GRAPHBENCH_TAP_DEFAULT_CUPTI";
/// If set, the tap reads the memory in use around each graph's creation, which takes time.
inline constexpr const char* kTapMemoryVariable = "GRAPHBENCH_TAP_MEMORY";

/// If set, it counts the code that the process loads.
inline constexpr const char* kTapCodeVariable = "GRAPHBENCH_TAP_CODE";

/// Has the probe say which file the loader takes for libcuda.so.1.
inline constexpr const char* kDriverQuery = "driver";

/// The tap is found as libcuda.so.1, so it needs the real driver under another name.
inline constexpr const char* kRealDriverName = "libgraphbench-driver.so";
inline constexpr const char* kTapLogPrefix = "log-";

/// The runner makes this empty file with the error 0. A tap that cannot write renames it.
inline constexpr std::string_view kTapErrorPrefix = "error-";
inline std::string tap_error_file(int error) {
  return std::string(kTapErrorPrefix) + std::to_string(error);
}

inline constexpr const char* kOwnProfilerReason =
    "the program attaches a CUPTI of its own, and CUPTI has one subscription for each process";

/// The kinds of call that the tap watches.
enum class Call : std::uint8_t {
  none,
  // The phases of a start.
  attach,
  init,
  context,
  module,
  // Graph calls.
  begin_capture,
  end_capture,
  instantiate,
  launch,
  update,
  destroy_graph,
  destroy_executable,
  // Others.
  kernel,
  add_node,
  synchronize,
  find_function,
};

constexpr bool is_startup_call(Call call) {
  return call >= Call::attach && call <= Call::module;
}

constexpr bool is_graph_call(Call call) {
  return call >= Call::begin_capture && call <= Call::destroy_executable;
}

/// Text that is cut to fit.
template <std::size_t Size>
struct FixedText {
  std::array<char, Size> bytes;

  [[nodiscard]] std::string_view view() const {
    return {bytes.begin(), std::ranges::find(bytes, '\0')};
  }
  void append(std::string_view text) {
    const std::size_t used = view().size();
    text.copy(bytes.data() + used, Size - used);
  }
};

/// Any number of durations, of which it keeps a uniform random sample.
struct Durations {
  static constexpr std::size_t kKept = 256;
  std::uint64_t count;
  Nanoseconds total;
  Nanoseconds longest;
  std::array<float, kKept> kept;

  void add(Nanoseconds took) {
    // Reservoir sampling, with the count scrambled as in SplitMix64 for a random number.
    std::uint64_t random = (count + 1) * 0x9e3779b97f4a7c15;
    random = (random ^ (random >> 30)) * 0xbf58476d1ce4e5b9;
    random = (random ^ (random >> 27)) * 0x94d049bb133111eb;
    const std::uint64_t place = count < kKept ? count : (random ^ (random >> 31)) % (count + 1);
    if (place < kKept) kept[place] = static_cast<float>(took);
    total += took;
    longest = std::max(longest, took);
    // A process that dies here must not have counted a value that it never wrote.
    std::atomic_signal_fence(std::memory_order_release);
    ++count;
  }

  [[nodiscard]] std::span<const float> sample() const {
    return {kept.data(), std::min<std::size_t>(count, kKept)};
  }
};

/// In the order of CUgraphNodeType. The last stands for any kind that is newer.
inline constexpr std::array kNodeKinds = {"kernel",         "memcpy",       "memset",
                                          "host",           "child",        "empty",
                                          "event_wait",     "event_record", "semaphore_signal",
                                          "semaphore_wait", "alloc",        "free",
                                          "batch_memop",    "conditional",  "other"};

/// One executable graph.
struct GraphLog {
  Durations capture;
  Durations instantiate;
  Durations first_launch;
  Durations launch_call;
  Durations update;
  Durations device_time;
  /// From the start of one launch call to the start of the next.
  Durations step;
  std::uint64_t launches;
  std::array<std::uint32_t, kNodeKinds.size()> nodes;
  bool has_memory;
  std::int64_t device_bytes;
  std::int64_t host_bytes;

  /// The latest launch calls, in a ring.
  std::array<float, 16> latest_calls;
  /// That ring, and the number of calls, when the program attached a CUPTI of its own.
  std::array<float, 16> calls_before_profiler;
  std::uint64_t count_before_profiler;
};

struct RangeLog {
  FixedText<160> name;
  Durations durations;
};

/// A launch after a graph's first.
struct LoggedLaunch {
  std::uint32_t graph;
  float call;
  /// 0 if it is not known.
  float step;
};

struct alignas(64) ThreadLog {
  Call in_flight;
  Nanoseconds began;
  Call last_graph_call;
  /// Its number, or 0 if it has none.
  std::uint32_t last_graph;
  Nanoseconds last_graph_call_began;
  /// Launches that are not yet in their graphs' entries. A list costs a launch less than those do.
  std::uint32_t pending_count;
  std::array<LoggedLaunch, 32> pending;
};

/// What the CUPTI that the tap attached has delivered.
struct ProfilerLog {
  std::uint64_t kernel_records;
  std::uint64_t graph_records;
  std::uint64_t api_records;
  std::uint64_t dropped_records;
  bool has_attached;
  /// The counts are those of the whole run.
  bool is_final;
  /// Whether `problem` says why the state cannot be had here, rather than why it failed.
  bool is_unsupported;
  FixedText<512> problem;
};

/// See ProcessStart.
struct CodeLog {
  std::uint64_t modules;
  std::uint64_t module_bytes;
  std::uint64_t libraries;
  std::uint64_t library_bytes;
  FixedText<16> framework;
};

struct ProcessLog {
  static constexpr std::size_t kMostGraphs = 2048;
  static constexpr std::size_t kMostRanges = 256;

  int pid;
  /// From a launcher's variable, or -1.
  int rank;
  /// The entry to the first cuInit, and the start of exit(). Each is zero until then.
  Clocks driver_entered;
  Clocks exit_began;
  Nanoseconds last_startup_call;
  Nanoseconds context_made;
  /// By Call, for the phases of a start.
  std::array<Clocks, 5> phases;
  bool has_context;
  bool has_own_profiler;
  /// Of cuInit or, while there is no context, of the last try to make one.
  int start_error;
  Call failed_start;
  /// The first error that ruins a context.
  int fault;
  /// Lines of KEY=VALUE.
  FixedText<16384> facts;
  ProfilerLog profiler;
  CodeLog code;
  /// Threads past these share the last.
  std::array<ThreadLog, 64> threads;
  /// Every capture, whether or not its graph was instantiated.
  Durations captures;

  // Numbers count from 1. Entry 0 pools all those past the limit.
  std::uint32_t graph_count;
  std::uint32_t range_count;
  std::array<RangeLog, 1 + kMostRanges> ranges;
  std::array<GraphLog, 1 + kMostGraphs> graphs;

  void add_launch(const LoggedLaunch& launch) {
    GraphLog& graph = graphs[std::min<std::size_t>(launch.graph, kMostGraphs)];
    ++graph.launches;
    graph.latest_calls[graph.launch_call.count % graph.latest_calls.size()] = launch.call;
    graph.launch_call.add(static_cast<Nanoseconds>(launch.call));
    if (launch.step > 0) graph.step.add(static_cast<Nanoseconds>(launch.step));
  }

  /// By that thread or, once the process has ended, by the runner.
  void add_pending_launches(ThreadLog& thread) {
    const std::size_t count = std::min<std::size_t>(thread.pending_count, thread.pending.size());
    thread.pending_count = 0;
    for (const LoggedLaunch& launch : std::span(thread.pending).first(count)) add_launch(launch);
  }
};

}  // namespace graphbench::protocol
