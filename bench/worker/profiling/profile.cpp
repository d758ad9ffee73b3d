#include "bench/worker/profiling/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bench/protocol/proof.h"
#include "bench/worker/cuda_handles.h"
#include "bench/worker/failure.h"
#include "kernels/marker.h"
#include "support/counters.h"

// They are in cudart, but their header is in a package that many installations lack.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
// NOLINTEND(readability-identifier-naming)

namespace graphbench::worker {
namespace {

Tracing tracing_of(State state) {
  if (state == State::cupti_callbacks) return Tracing::callbacks;
  return state == State::cupti_graph || state == State::nsys_graph ? Tracing::graphs
                                                                   : Tracing::kernels;
}

protocol::Counters expected_counters(Tracing tracing, const TracedWork& work) {
  protocol::Counters counters;
  const auto expect = [&](const char* name, std::uint64_t count) {
    counters[std::string(kExpectedPrefix) + name] = static_cast<double>(count);
  };
  expect(kApiRecords, std::max<std::uint64_t>(work.graph_launches, 1));
  if (tracing == Tracing::kernels) expect(kKernelRecords, work.kernels);
  if (tracing == Tracing::graphs) expect(kGraphRecords, work.graph_launches);
  return counters;
}

protocol::Counters actual_counters(Tracing tracing, const RecordCounts& records) {
  protocol::Counters counters = {{kApiRecords, static_cast<double>(records.api_calls)}};
  if (tracing == Tracing::callbacks) return counters;
  counters[kDroppedRecords] = static_cast<double>(records.dropped);
  if (tracing == Tracing::kernels) counters[kKernelRecords] = static_cast<double>(records.kernels);
  if (tracing == Tracing::graphs) counters[kGraphRecords] = static_cast<double>(records.graphs);
  return counters;
}

}  // namespace

bool Profile::has_capture_range() const {
  return is_nsys_state(name_of(state_)) || state_ == State::ncu;
}

void Profile::open(Buffers buffers) {
  if (has_capture_range()) {
    check(cudaProfilerStart(), "cudaProfilerStart");
    mark_trace();
  } else if (is_cupti_state(name_of(state_))) {
    if (!tracer_) tracer_.emplace(cupti_file_, tracing_of(state_));
    tracer_->start(buffers);
  }
}

void Profile::flush() {
  if (tracer_) records_ += tracer_->take_records();
}

void Profile::stop() {
  if (tracer_) tracer_->stop();
  if (!has_capture_range()) return;
  check(cudaProfilerStop(), "cudaProfilerStop");
  is_range_over_ = true;
}

void Profile::finalize(Finalize how) {
  if (!tracer_) return;
  return how == Finalize::directly ? tracer_->finalize() : tracer_->finalize_in_callback();
}

void Profile::close(Finalize how) {
  synchronize_device();
  stop();
  flush();
  finalize(how);
}

void Profile::expect(const TracedWork& work) {
  if (!is_range_over_) expected_ += work;
}

protocol::Counters Profile::prove() {
  const Tracing tracing = tracing_of(state_);
  protocol::Counters counters = expected_counters(tracing, std::exchange(expected_, {}));
  if (is_nsys_state(name_of(state_))) return counters;
  if (!is_cupti_state(name_of(state_))) return {};
  counters.merge(actual_counters(tracing, std::exchange(records_, {})));
  if (const auto shortfall = protocol::find_shortfall(counters)) {
    throw Failure(Cause::unproven, "CUPTI was attached but " + *shortfall);
  }
  return counters;
}

void Profile::mark_trace() const {
  if (!is_nsys_state(name_of(state_))) return;
  launch(kernels::marker(), Stream());
  synchronize_device();
}

void Profile::describe() const {
  if (tracer_) sender_.send(tracer_->facts());
}

void Profile::check_no_other_cupti() const {
  if (state_ == State::external || is_wrapped(state_)) return;
  const std::string own = tracer_ ? tracer_->facts().facts.at("cupti_library") : "";
  for (const std::string& file : mapped_files("libcupti")) {
    if (file == own) continue;
    throw Failure(Cause::unproven, fmt::format("{} is loaded, and not by graphbench", file));
  }
}

}  // namespace graphbench::worker
