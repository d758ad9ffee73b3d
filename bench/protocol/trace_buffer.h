#pragma once

#include <atomic>

#include "model/trace.h"

/// The mapped file through which one process hands its trace to the runner. It outlives a crash.
///
/// A thread appends its events to a *chunk* of its own. When that is full it closes it, and takes
/// the first free one. The runner reads all chunks as they fill, and frees those that are closed,
/// so the file never grows past its size here. It takes space only as far as it has been needed.
namespace graphbench::protocol {

/// How often a thread resets its clock from the system's. Its times are off by no more than this,
/// and usually by under 0.1 us.
inline constexpr Nanoseconds kClockPeriod = kMillisecond;

struct alignas(64) TraceChunk {
  static constexpr std::uint32_t kEvents = 170;
  enum State : std::uint32_t { kFree, kOpen, kClosed };

  std::atomic<std::uint32_t> state;
  /// Twice the number of finished events, plus one while the next is a call in flight.
  std::atomic<std::uint32_t> progress;
  int thread;
  std::array<TraceEvent, kEvents> events;
};

struct TraceBuffer {
  static constexpr std::uint32_t kChunks = 4096;
  static constexpr std::uint32_t kNoteBytes = 8 << 20;

  int pid;
  /// A signal that was about to end the process, and when.
  std::atomic<int> signal;
  std::atomic<Nanoseconds> signal_came;
  /// How often the process has forked since its cuInit.
  std::atomic<std::uint32_t> forks;
  /// Events and notes for which there was no room.
  std::atomic<std::uint64_t> dropped;
  /// How many chunks have disk space reserved. The other chunks must not be touched.
  std::atomic<std::uint32_t> reserved_chunks;
  /// The chunk at which the search for a free one continues. The runner moves it back.
  std::atomic<std::uint32_t> next_chunk;
  std::atomic<std::uint32_t> note_bytes;

  std::array<TraceChunk, kChunks> chunks;
  /// "KEY=VALUE", each with a zero byte after it.
  std::array<char, kNoteBytes> notes;
};

}  // namespace graphbench::protocol
