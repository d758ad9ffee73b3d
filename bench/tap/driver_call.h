#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <tuple>

#include "bench/tap/thread_state.h"
#include "model/trace.h"

namespace graphbench::tap {

/// An argument. Every function that is watched takes only integers and pointers, and each of those
/// fills one register or one slot of the stack.
using Word = std::uintptr_t;

/// A caller removes its own arguments from the stack, so a function can be given more than it
/// takes. One type of wrapper therefore serves all versions of all functions.
using Words = std::array<Word, 12>;

/// One version of a function that the tap watches.
struct DriverFunction {
  FunctionId id = 0;
  /// Whether it takes the null stream to be the calling thread's own.
  bool has_per_thread_stream = false;
  /// Whether it is NAME_v2 or later. Only cuGraphAddNode and cuGraphExecUpdate need to know.
  bool is_revised = false;
  void* address = nullptr;
  /// Copied from the table of functions, so that a call need not read another page of memory.
  Call call = kDriverFunctions[id].call;
  ArgumentPlaces places = kDriverFunctions[id].places;
};

/// A call that the program has made, and that has yet to reach the driver.
struct DriverCall {
  const DriverFunction& function;
  Words words;
  ThreadState& thread = this_thread();

  [[nodiscard]] CUresult pass_on() const {
    return std::apply(
        [&](auto... each) {
          return reinterpret_cast<CUresult (*)(decltype(each)...)>(function.address)(each...);
        },
        words);
  }

  template <typename Pointer>
  [[nodiscard]] Pointer pointer(std::size_t index) const {
    return reinterpret_cast<Pointer>(words[index]);  // NOLINT(performance-no-int-to-ptr)
  }

  /// Returns the call's stream, or null if it has none. In a per-thread version of a function, the
  /// null stream becomes CU_STREAM_PER_THREAD.
  [[nodiscard]] CUstream stream() const {
    const int place = function.places.stream;
    CUstream given = place >= 0 ? pointer<CUstream>(place) : nullptr;
    if (place == ArgumentPlaces::kInConfig && words[0] != 0)
      given = pointer<const CUlaunchConfig*>(0)->hStream;
    return given == nullptr && function.has_per_thread_stream ? CU_STREAM_PER_THREAD : given;
  }

  /// Returns the number of blocks in a kernel's grid, or 0 for any other call.
  [[nodiscard]] std::uint64_t blocks() const {
    const int place = function.places.grid;
    if (place >= 0) {
      // The upper half of a register that holds an `unsigned` may be anything.
      return std::uint64_t{static_cast<unsigned>(words[place])} *
             static_cast<unsigned>(words[place + 1]) * static_cast<unsigned>(words[place + 2]);
    }
    if (place != ArgumentPlaces::kInConfig || words[0] == 0) return 0;
    const CUlaunchConfig& config = *pointer<const CUlaunchConfig*>(0);
    return std::uint64_t{config.gridDimX} * config.gridDimY * config.gridDimZ;
  }

  /// Fills in the event, except for its times and its result.
  void describe(TraceEvent& event, std::uint8_t flags) const {
    const ArgumentPlaces& places = function.places;
    event.subject = places.subject >= 0 ? words[places.subject] : 0;
    event.object = reinterpret_cast<Word>(stream());
    event.amount = places.bytes >= 0 ? words[places.bytes] : blocks();
    event.detail = 0;
    event.function = function.id;
    event.flags = flags;
  }

  [[nodiscard]] TraceEvent event() const {
    TraceEvent described;
    describe(described, 0);
    return described;
  }
};

}  // namespace graphbench::tap
