// The runner reads a buffer that a crashing program can overwrite. FUZZ_TRIALS makes the search
// longer.
#include "bench/targets/trace_reader.h"

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <cmath>
#include <random>

#include "analysis/audit/examination.h"
#include "analysis/audit/timeline.h"
#include "analysis/trace/outcome.h"
#include "analysis/trace/reducer.h"
#include "analysis/trace/rows.h"
#include "analysis/trace/start.h"
#include "support/posix.h"

namespace graphbench::runner {
namespace {

using protocol::TraceBuffer;
using protocol::TraceChunk;

class TraceReading : public testing::Test {
 protected:
  void SetUp() override { clear(); }

  /// Pages that are never touched cost nothing.
  void clear() {
    void* memory = mmap(nullptr, sizeof(TraceBuffer), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ASSERT_NE(memory, MAP_FAILED);
    buffer.reset(static_cast<TraceBuffer*>(memory));
    buffer->reserved_chunks = 2;
  }

  void append(std::size_t index, const TraceEvent& event) {
    TraceChunk& chunk = buffer->chunks.at(index);
    chunk.state = TraceChunk::kOpen;
    chunk.events.at(chunk.progress / 2) = event;
    chunk.progress += 2;
  }

  void fill_at_random(std::mt19937_64& random) {
    using namespace std::string_view_literals;
    constexpr auto kNotes =
        "range.1=step\0graph.1=ab-cd-ef\n2 1 0 0 0 0 0 0 0 0 0 0 0 0 0\n8\n2 _Z1fPi\0rank=0\0fact.a=b\0"sv;
    buffer->note_bytes =
        static_cast<std::uint32_t>(kNotes.copy(buffer->notes.data(), kNotes.size()));
    const std::array usual = {function_id("cuGraphInstantiate"), function_id("cuGraphLaunch"),
                              function_id("cuLaunchKernel"),     function_id("cuStreamSynchronize"),
                              function_id("cuCtxCreate"),        function_id("driver_entered")};
    for (Nanoseconds time = 1; time < 300; ++time) {
      const auto function =
          static_cast<FunctionId>(random() % 3 == 0 ? 1 + random() % (kDriverFunctions.size() - 1)
                                                    : usual[random() % usual.size()]);
      append(time % 2, {time, time + 1, random() % 3, random() % 3, random() % 2,
                        static_cast<std::uint32_t>(random() % 4), 0, function});
    }
  }

  void scribble(std::mt19937_64& random) {
    const std::array<std::span<char>, 3> regions = {
        {{reinterpret_cast<char*>(buffer.get()), 128},
         {reinterpret_cast<char*>(buffer->chunks.data()), 2 * sizeof(TraceChunk)},
         {buffer->notes.data(), 64}}};
    const std::span<char> region = regions[random() % regions.size()];
    for (auto left = random() % 20; left > 0; --left)
      region[random() % region.size()] = static_cast<char>(random());
  }

  struct Unmap {
    void operator()(TraceBuffer* mapped) const { munmap(mapped, sizeof *mapped); }
  };
  std::unique_ptr<TraceBuffer, Unmap> buffer;
};

TEST_F(TraceReading, GivesEachEventOnceAndInOrderAndSeesTheCallInFlight) {
  constexpr FunctionId kWait = function_id("cuCtxSynchronize");
  TraceReader reader(*buffer);
  for (const Nanoseconds began : {30, 10})
    append(began / 30, {.began = began, .ended = 40, .function = kWait});
  append(0, {.began = 50, .function = kWait});
  buffer->chunks[0].progress -= 1;
  buffer->chunks[1].state = TraceChunk::kClosed;
  EXPECT_THAT(reader.take(20).events, testing::ElementsAre(testing::Field(&TraceEvent::began, 10)));
  EXPECT_EQ(reader.state().in_flight.at(0).event.began, 50);
  EXPECT_EQ(buffer->chunks[1].state, TraceChunk::kFree);
  EXPECT_THAT(reader.take(60).events, testing::ElementsAre(testing::Field(&TraceEvent::began, 30)));
  EXPECT_EQ(reader.state().lost, 0);

  append(1, {.began = 70, .ended = 60, .function = kWait});
  EXPECT_THAT(reader.take(80).events, testing::IsEmpty());
  EXPECT_EQ(reader.state().lost, 1);
}

TEST_F(TraceReading, NothingThatAProgramWritesBreaksTheRunner) {
  std::mt19937_64 random(1);
  int damaged = 0;
  int audited = 0;
  for (int left = std::stoi(environment_variable("FUZZ_TRIALS").value_or("200")); left > 0;
       --left) {
    clear();
    fill_at_random(random);
    TraceReader reader(*buffer);
    trace::Reducer reducer({left % 2 == 0 ? "step" : "", left % 3 == 0, true});
    for (const Nanoseconds until : {100, 200, 1000}) {
      scribble(random);
      const TraceReader::Batch batch = reader.take(until);
      for (const std::string& note : batch.notes) reducer.add_note(note);
      for (const ThreadEvent& event : batch.events) reducer.add(event);
    }
    std::vector processes = {reducer.finish(reader.state())};
    Fingerprints known;
    trace::number_graphs(processes, known);
    const std::vector<trace::Rank> ranks = trace::find_ranks(processes);
    damaged += trace::lost_events_text(processes).empty() ? 0 : 1;
    trace::explain_failure(trace::find_hidden_death(processes, {}), ranks);
    trace::last_calls_text(ranks);
    for (const trace::Rank& rank : ranks) trace::describe_start(rank, {});
    for (const Series& row : trace::timed_rows(ranks, {}, trace::Ending::by_itself, "none"))
      ASSERT_TRUE(std::isfinite(row.samples.at(0).real_ns)) << row.name;
    audit::Evidence evidence;
    evidence.add_work_times(ranks);
    evidence.add_run({std::move(processes)});
    const Audit audit =
        audit::examine(evidence, [](const auto&... /*any*/) { return audit::SourceLines(); });
    for (const double time : audit.account) ASSERT_TRUE(std::isfinite(time));
    audited += audit.steps > 0 ? 1 : 0;
    ASSERT_THAT(audit::timeline_json(evidence), testing::EndsWith("]}\n"));
  }
  EXPECT_GT(damaged, 0);
  EXPECT_GT(audited, 0);
}

}  // namespace
}  // namespace graphbench::runner
