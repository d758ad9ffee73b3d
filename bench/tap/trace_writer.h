#pragma once

#include <pthread.h>

#include <mutex>

#include "bench/protocol/trace_buffer.h"
#include "support/mapped_file.h"

namespace graphbench::tap {

/// Writes this process's trace to a new file. Any thread may call it, and there is one in a
/// process.
class TraceWriter {
 public:
  /// Throws std::system_error.
  explicit TraceWriter(const std::string& folder);

  /// Where a thread writes.
  class Cursor {
   public:
    /// The event that next() gave is in flight from begin() to end(), and may be changed until
    /// then. Meanwhile the thread can add notes, but no other event.
    void begin() const {
      if (left_ > 0) publish(1);
    }
    void end() {
      if (left_ == 0) return;
      --left_;
      publish(0);
    }

   private:
    friend class TraceWriter;

    void publish(std::uint32_t in_flight) const {
      chunk_->progress.store(2 * (protocol::TraceChunk::kEvents - left_) + in_flight,
                             std::memory_order_release);
    }

    protocol::TraceChunk* chunk_ = nullptr;
    std::uint32_t left_ = 0;
    /// An event is written here, and so dropped, when the trace has no room.
    TraceEvent spare_;
  };

  /// The place of the thread's next event.
  TraceEvent& next(Cursor& own) {
    if (own.left_ == 0 && !take_chunk(own)) return own.spare_;
    TraceEvent* slot = &own.chunk_->events[protocol::TraceChunk::kEvents - own.left_];
    // The runner's core has these cache lines, so fetch them early. Otherwise the driver would have
    // to wait while our writes fetch them.
    __builtin_prefetch(reinterpret_cast<char*>(slot) + 3 * sizeof *slot, /*rw=*/1);
    return *slot;
  }

  void add(const TraceEvent& event);
  /// An event that takes no time, and happens now.
  void add_now(TraceEvent event);
  void add_note(std::string_view key, std::string_view value);
  /// Adds a note that no row needs. Such notes stop once half of the room for notes is used.
  void add_optional_note(std::string_view prefix, std::uint64_t number, std::string_view value);
  void add_fact(const std::string& key, const std::string& value);
  void count_dropped() { ++buffer_->dropped; }
  void count_fork() { ++buffer_->forks; }
  /// Safe in a signal's handler.
  void note_signal(int signal);

 private:
  static void close_chunk(void* /*unused*/);
  [[gnu::cold]] bool take_chunk(Cursor& own);
  bool reserve_chunks_past(std::uint32_t index);
  /// Makes room on the disk, and brings the bytes into memory. Without that a full disk would kill
  /// the program, and its calls would wait for page faults. Throws std::system_error.
  void allocate(void* first, std::size_t size) const;
  /// Like allocate(), but on an error it tells the runner and returns false.
  bool try_to_allocate(void* first, std::size_t size) const;

  std::string folder_;
  std::string path_;
  std::optional<MappedFile> file_;
  protocol::TraceBuffer* buffer_ = nullptr;
  pthread_key_t at_thread_exit_{};
  /// Guards the notes, and the reserving of chunks.
  std::mutex mutex_;
  // The program may scribble on the buffer, so the limits of our writing are kept here.
  std::atomic<std::uint32_t> reserved_chunks_ = 0;
  std::atomic<std::uint32_t> note_bytes_ = 0;
  std::uint32_t reserved_note_bytes_ = 0;
};

}  // namespace graphbench::tap
