#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/trace.h"

namespace graphbench::trace {

/// An event, with what other events said of it.
struct LoggedCall : ThreadEvent {
  /// How much of a wait was for a late load. See LateLoads.
  Nanoseconds stalled = 0;
  /// The number of its site, or 0 if its stack was not taken.
  std::uint64_t site = 0;
  /// The content hash of the graph that it launches, builds or updates, or 0.
  std::uint64_t content = 0;
  bool is_first_launch = false;
  /// It copies to memory that is not pinned, and so returns only once the copy has ended.
  bool copies_to_pageable = false;
  /// How many calls the stack in `site` stands for, since stacks are sampled.
  std::uint32_t site_stands_for = 0;
  /// The bytes that it allocates. They are negative if it frees memory.
  std::int64_t bytes_gained = 0;
};

struct KernelName {
  std::uint64_t hash = 0;
  std::string symbol;
};

struct Frame {
  /// Python's line, or the offset in a binary.
  std::uint64_t position = 0;
  /// Empty for native code.
  std::string function;
  std::string file;
};

/// The calls of one process, for an audit. It keeps the first ones and the latest.
class CallLog {
 public:
  static constexpr std::size_t kMostCalls = 1 << 19;

  /// Returns false unless the note describes a site, a kernel or a frame.
  bool add_note(std::string_view key, std::string_view value);
  void add(LoggedCall call);

  /// The calls are in the order of TraceEvent::moment().
  [[nodiscard]] const std::vector<LoggedCall>& calls() const { return calls_; }
  /// No call is missing from this time on.
  [[nodiscard]] Nanoseconds whole_from() const { return whole_from_; }

  /// Returns the kernel's name, or null if the driver gave none.
  [[nodiscard]] const KernelName* kernel(std::uint64_t handle) const;
  /// Returns the site's stack, with the innermost frame first.
  [[nodiscard]] std::vector<Frame> frames(std::uint64_t site) const;
  /// The sources and binaries of all frames.
  [[nodiscard]] std::set<std::string> files() const;

 private:
  void follow_memory(LoggedCall& call);

  std::vector<LoggedCall> calls_;
  Nanoseconds whole_from_ = 0;
  /// The sizes of device memory and of pinned memory, by address.
  std::map<std::uint64_t, std::uint64_t> allocations_;
  std::unordered_map<std::uint64_t, KernelName> kernels_;
  std::unordered_map<std::uint64_t, std::string> sites_;
  std::unordered_map<std::uint64_t, Frame> frames_;
};

/// How long the GPU takes over each kind of work, by work_key().
class WorkTimes {
 public:
  /// Takes a device_work event.
  void add(const TraceEvent& event);
  [[nodiscard]] bool empty() const { return by_key_.empty(); }
  /// Returns the mean time in nanoseconds. It leaves out the longest run, which is often a first
  /// use.
  [[nodiscard]] std::optional<double> find(std::uint64_t key) const;

 private:
  struct Times {
    double count = 0;
    double total = 0;
    double longest = 0;
  };

  std::unordered_map<std::uint64_t, Times> by_key_;
};

}  // namespace graphbench::trace
