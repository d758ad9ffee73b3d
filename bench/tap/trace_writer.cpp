#include "bench/tap/trace_writer.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "bench/protocol/tap.h"
#include "bench/tap/own_files.h"
#include "bench/tap/thread_state.h"

namespace graphbench::tap {

using protocol::TraceBuffer;
using protocol::TraceChunk;

// No descriptor is kept, because a program may close those that it did not open.
TraceWriter::TraceWriter(const std::string& folder)
    : folder_(folder), path_(folder + "/new-XXXXXX") {
  check_file_size(sizeof(TraceBuffer));
  const Descriptor file(check_system(mkostemp(path_.data(), O_CLOEXEC), "mkostemp"));
  check_system(ftruncate(file.get(), sizeof(TraceBuffer)), "ftruncate");
  buffer_ = file_.emplace(file, sizeof(TraceBuffer)).as<TraceBuffer>();
  allocate(buffer_, offsetof(TraceBuffer, chunks));
  buffer_->pid = getpid();
  if (const int error = pthread_key_create(&at_thread_exit_, close_chunk))
    throw std::system_error(error, std::generic_category(), "pthread_key_create");
  // On a full disk, even reading a page that has no space allocated is fatal. So the runner learns
  // of the file only now, through a link. The first name stays, so that no other process takes it.
  const std::string shown =
      folder + "/" + protocol::kTraceFilePrefix + path_.substr(folder.size() + 1);
  check_system(symlink(path_.c_str(), shown.c_str()), "symlink");
}

void TraceWriter::add(const TraceEvent& event) {
  Cursor& own = this_thread().cursor;
  next(own) = event;
  own.end();
}

void TraceWriter::add_now(TraceEvent event) {
  event.began = event.ended = this_thread().clock.now();
  add(event);
}

void TraceWriter::add_note(std::string_view key, std::string_view value) {
  constexpr std::uint32_t kBlock = 16 << 10;
  const std::string note = std::string(key).append("=").append(value);
  const std::scoped_lock lock(mutex_);
  const std::size_t end = note_bytes_ + note.size() + 1;
  for (; reserved_note_bytes_ < end; reserved_note_bytes_ += kBlock) {
    if (end > TraceBuffer::kNoteBytes ||
        !try_to_allocate(&buffer_->notes[reserved_note_bytes_], kBlock))
      return count_dropped();
  }
  std::memcpy(&buffer_->notes[note_bytes_], note.c_str(), note.size() + 1);
  buffer_->note_bytes = note_bytes_ = static_cast<std::uint32_t>(end);
}

void TraceWriter::add_optional_note(std::string_view prefix, std::uint64_t number,
                                    std::string_view value) {
  if (note_bytes_ + value.size() < TraceBuffer::kNoteBytes / 2)
    add_note(std::string(prefix) + std::to_string(number), value);
}

void TraceWriter::add_fact(const std::string& key, const std::string& value) {
  add_note(std::string(kFactNote) + key, value);
}

void TraceWriter::note_signal(int signal) {
  buffer_->signal_came = monotonic_now();
  buffer_->signal = signal;
}

void TraceWriter::close_chunk(void* /*unused*/) {
  Cursor& own = this_thread().cursor;
  if (own.chunk_ != nullptr) own.chunk_->state = TraceChunk::kClosed;
  own = {};
}

bool TraceWriter::take_chunk(Cursor& own) {
  const int thread =
      own.chunk_ != nullptr ? own.chunk_->thread : static_cast<int>(syscall(SYS_gettid));
  // If this fails, the only harm is that the chunk stays open after the thread has ended.
  if (own.chunk_ == nullptr) pthread_setspecific(at_thread_exit_, this);
  close_chunk(nullptr);
  while (buffer_->next_chunk < TraceBuffer::kChunks) {
    const std::uint32_t index = buffer_->next_chunk++;
    if (index >= TraceBuffer::kChunks || !reserve_chunks_past(index)) break;
    TraceChunk& chunk = buffer_->chunks[index];
    std::uint32_t expected = TraceChunk::kFree;
    if (!chunk.state.compare_exchange_strong(expected, TraceChunk::kOpen)) continue;
    chunk.thread = thread;
    own.chunk_ = &chunk;
    own.left_ = TraceChunk::kEvents;
    return true;
  }
  count_dropped();
  return false;
}

bool TraceWriter::reserve_chunks_past(std::uint32_t index) {
  constexpr std::uint32_t kBlock = 32;
  if (index < reserved_chunks_) return true;
  const std::scoped_lock lock(mutex_);
  while (reserved_chunks_ <= index) {
    if (!try_to_allocate(&buffer_->chunks[reserved_chunks_], kBlock * sizeof(TraceChunk)))
      return false;
    buffer_->reserved_chunks = reserved_chunks_ += kBlock;
  }
  return true;
}

void TraceWriter::allocate(void* first, std::size_t size) const {
  const Descriptor file(check_system(open(path_.c_str(), O_RDWR | O_CLOEXEC), "open"));
  const off_t offset = static_cast<std::byte*>(first) - file_->as<std::byte>();
  check_file_size(offset + size);
  if (const int error = posix_fallocate(file.get(), offset, static_cast<off_t>(size)))
    throw std::system_error(error, std::generic_category(), path_);
  std::memset(first, 0, size);
}

bool TraceWriter::try_to_allocate(void* first, std::size_t size) const {
  try {
    allocate(first, size);
    return true;
  } catch (const std::system_error& error) {
    report_file_error(folder_, error.code());
    return false;
  }
}

}  // namespace graphbench::tap
