#include "bench/targets/trace_reader.h"

#include <algorithm>
#include <utility>

#include "analysis/trace/reducer.h"
#include "support/strings.h"

namespace graphbench::runner {

using protocol::TraceBuffer;
using protocol::TraceChunk;

TraceReader::Batch TraceReader::take(Nanoseconds until) {
  state_.in_flight.clear();
  const std::size_t reserved = std::min(buffer_.reserved_chunks.load(), TraceBuffer::kChunks);
  damaged_ += reserved < taken_.size() ? 1 : 0;
  taken_.resize(std::max(taken_.size(), reserved));
  for (std::size_t index = 0; index < taken_.size(); ++index) take_chunk(index);
  buffer_.next_chunk = 0;
  for (trace::CallInFlight& call : state_.in_flight) call.is_on_main_thread |= threads_.size() == 1;

  Batch batch;
  take_notes(batch.notes);
  batch.events = std::exchange(waiting_, {});
  if (!std::ranges::is_sorted(batch.events, {}, &TraceEvent::moment))
    std::ranges::stable_sort(batch.events, {}, &TraceEvent::moment);
  const auto later = std::ranges::lower_bound(batch.events, until, {}, &TraceEvent::moment);
  waiting_.assign(later, batch.events.end());
  batch.events.erase(later, batch.events.end());

  constexpr std::uint64_t kMostCounted = std::uint64_t{1} << 48;
  state_.signal = buffer_.signal;
  state_.forks = buffer_.forks;
  state_.signal_came = std::max<Nanoseconds>(buffer_.signal_came, 0);
  state_.lost = std::min(buffer_.dropped.load(), kMostCounted) + damaged_;
  return batch;
}

void TraceReader::take_chunk(std::size_t index) {
  TraceChunk& chunk = buffer_.chunks.at(index);
  const std::uint32_t state = chunk.state;
  const std::uint32_t progress = chunk.progress;
  const std::uint32_t finished = progress / 2;
  std::uint32_t& taken = taken_[index];
  if (state > TraceChunk::kClosed || progress > 2 * TraceChunk::kEvents || finished < taken) {
    ++damaged_;
    return;
  }
  if (progress > 0 && threads_.size() < 2) threads_.insert(chunk.thread);
  const Nanoseconds now = monotonic_now();
  for (; taken < finished; ++taken) {
    const TraceEvent event = chunk.events.at(taken);
    const bool is_whole = trace::is_plausible(event) && event.ended <= now + protocol::kClockPeriod;
    if (is_whole) waiting_.push_back({event, chunk.thread});
    damaged_ += is_whole ? 0 : 1;
  }
  if (state == TraceChunk::kOpen && progress % 2 == 1) {
    ThreadEvent call{chunk.events.at(finished), chunk.thread};
    call.ended = call.began;
    if (trace::is_plausible(call)) state_.in_flight.push_back({call, chunk.thread == state_.pid});
  }
  if (state != TraceChunk::kClosed) return;
  chunk.progress = taken = 0;
  chunk.state = TraceChunk::kFree;
}

void TraceReader::take_notes(std::vector<std::string>& notes) {
  const std::uint32_t end = buffer_.note_bytes;
  if (end < note_bytes_ || end > TraceBuffer::kNoteBytes) {
    ++damaged_;
    return;
  }
  const std::uint32_t begin = std::exchange(note_bytes_, end);
  notes = split(std::string(buffer_.notes.data() + begin, end - begin), '\0');
  std::erase(notes, "");
}

}  // namespace graphbench::runner
