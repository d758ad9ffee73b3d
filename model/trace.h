#pragma once

#include "model/driver_functions.h"
#include "support/clock.h"
#include "support/mixing.h"

/// A *trace* is what the tap records of one process: events, and notes. A *note* is a text under a
/// key, for what is rare or does not fit in an event. It comes before any event that refers to it.
namespace graphbench {

/// One call of the driver, or one of the other kinds of Call. For a call, the table of functions
/// says what `subject` is, `object` is the stream, and `amount` the bytes. These differ:
///
///   Call                     subject              object         amount         detail
///   kernel                   the kernel           the stream     its blocks
///   end_capture              the graph            the stream
///   instantiate              the executable       the graph      its content    its number
///   update                   the executable       graph or node                 why it failed
///   memory                   graph or executable  device bytes   host bytes
///   device_time              -                    -              the time       the number
///   device_work              its work_key()       how often      the sum        the longest
///   site                     its note's number    -              -              how many calls
///   repeated_instantiation   -                    -              -              the number
///   driver_entered           -                    user CPU       system CPU
///   cpu_time                 -                    user CPU       system CPU     the phase's Call
///   range                    its name's number
struct TraceEvent {
  /// The call went into a capture, and started no work.
  static constexpr std::uint8_t kCaptured = 1;
  /// The first launch of a kernel, at which lazy loading loads it.
  static constexpr std::uint8_t kFirstUse = 2;
  /// The tap timed this launch on the device, which changes what the call costs.
  static constexpr std::uint8_t kSampled = 4;
  /// The call was a slow load of code, and afterwards the driver's PTX compiler was in the process.
  static constexpr std::uint8_t kHasDriversCompiler = 8;
  /// The call loads an image that lies in no library, and the process has NVRTC or nvJitLink.
  static constexpr std::uint8_t kCompiledAtRunTime = 16;
  /// The range was pushed inside another of the same name.
  static constexpr std::uint8_t kNested = 32;

  Nanoseconds began = 0;
  Nanoseconds ended = 0;
  std::uint64_t subject = 0;
  std::uint64_t object = 0;
  std::uint64_t amount = 0;
  std::uint32_t detail = 0;
  /// The CUresult.
  std::uint16_t result = 0;
  FunctionId function = 0;
  std::uint8_t flags = 0;

  [[nodiscard]] const DriverFunctionInfo& info() const { return kDriverFunctions.at(function); }
  [[nodiscard]] Call call() const { return info().call; }
  /// Like call(), except that a kernel's first launch counts as loading a module.
  [[nodiscard]] Call phase() const { return has(kFirstUse) ? Call::module : call(); }
  [[nodiscard]] bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] Nanoseconds took() const { return ended - began; }

  /// The time by which events are sorted, so that no effect comes before its cause. A call that
  /// makes a handle counts from its end, because another thread may have released the same handle
  /// during the call.
  [[nodiscard]] Nanoseconds moment() const {
    const Call kind = call();
    return kind == Call::instantiate || kind == Call::end_capture || kind == Call::range ? ended
                                                                                         : began;
  }
};

/// An event together with its thread, as the runner reads it.
struct ThreadEvent : TraceEvent {
  int thread = 0;
};

/// A key that is the same in every run for the same GPU work. `which` is a kernel's
/// kernel_name_hash(), or a graph's content. `size` is a kernel's blocks, or a copy's bytes.
constexpr std::uint64_t work_key(Call call, std::uint64_t which, std::uint64_t size) {
  return mixed(mixed(static_cast<std::uint64_t>(call), which), size);
}

inline std::uint64_t kernel_name_hash(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

// The keys of notes. A key that ends in a dot is followed by a fact's key or a number.
inline constexpr std::string_view kFactNote = "fact.";
inline constexpr std::string_view kRangeNote = "range.";
/// The key ends in the instantiation's TraceEvent::amount. The note's lines are the fingerprint,
/// the number of nodes of each kind, the blocks of the largest grid, and "COUNT KERNEL" for the
/// commonest kernels.
inline constexpr std::string_view kGraphNote = "graph.";
/// The key ends in a kernel's handle. The note is "HASH NAME", with the name cut short.
inline constexpr std::string_view kKernelNote = "kernel.";
/// A *site* is the call stack of the thread's previous event. Its note lists the numbers of its
/// frames, innermost first.
inline constexpr std::string_view kSiteNote = "site.";
/// "LINE FUNCTION FILE", or for native code "OFFSET - BINARY".
inline constexpr std::string_view kFrameNote = "frame.";
inline constexpr std::string_view kNativeFrame = "-";
/// The library that CUDA_INJECTION64_PATH names, whoever set that.
inline constexpr const char* kInjectionNote = "injection";
/// The key ends in the name of a variable that concerns a compiler's cache. The note is the
/// variable's value at cuInit.
inline constexpr std::string_view kSettingNote = "setting.";
/// The rank that a launcher gave the process.
inline constexpr const char* kRankNote = "rank";
// See ProcessStart.
inline constexpr const char* kLibrariesNote = "libraries";
inline constexpr const char* kLibraryBytesNote = "library_bytes";
inline constexpr const char* kFrameworkNote = "framework";
// Written once the tap has attached CUPTI. The record counts so far are notes too, with the names
// of their counters as keys.
inline constexpr const char* kAttachedNote = "profiler_attached";
/// Written once the record counts cover the whole run.
inline constexpr const char* kFinalCountsNote = "profiler_final";
/// Why the profiler state is not available on this machine, or why setting it up failed.
inline constexpr const char* kUnsupportedStateNote = "profiler_unsupported";
inline constexpr const char* kFailedStateNote = "profiler_failed";

/// In the order of CUgraphNodeType. The last stands for any kind that is newer.
inline constexpr std::array kNodeKinds = {"kernel",         "memcpy",       "memset",
                                          "host",           "child",        "empty",
                                          "event_wait",     "event_record", "semaphore_signal",
                                          "semaphore_wait", "alloc",        "free",
                                          "batch_memop",    "conditional",  "other"};
using NodeCounts = std::array<std::uint32_t, kNodeKinds.size()>;

/// A busy host pauses a program for less than this, which is a few of its scheduler's slices. A
/// call that takes longer, with the time before it, always has a site.
inline constexpr Nanoseconds kLongDelay = 10 * kMillisecond;

/// At most this many graphs of a process get rows of their own, or are recorded.
inline constexpr std::size_t kMostGraphs = 2048;
/// At most this many NVTX range names get notes, not counting the one that marks steps.
inline constexpr std::size_t kMostRangeNames = 256;

}  // namespace graphbench
