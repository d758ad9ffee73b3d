#include "bench/worker/profiling/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bench/worker/cuda/cuda_handles.h"
#include "kernels/marker.h"
#include "model/fact_keys.h"
#include "model/proof.h"

// They are in cudart, but their header is in a package that many installations lack.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
// NOLINTEND(readability-identifier-naming)

namespace graphbench::worker {
namespace {

Counters expected_counters(Tracing tracing, const TracedWork& work) {
  Counters counters;
  const auto expect = [&](const char* name, std::uint64_t count) {
    counters[std::string(kExpectedPrefix) + name] = static_cast<double>(count);
  };
  expect(kApiRecords, std::max<std::uint64_t>(work.graph_launches, 1));
  if (tracing == Tracing::kernels) expect(kKernelRecords, work.kernels);
  if (tracing == Tracing::graphs) expect(kGraphRecords, work.graph_launches);
  return counters;
}

Counters actual_counters(Tracing tracing, const RecordCounts& records) {
  Counters counters = {{kApiRecords, static_cast<double>(records.api_calls)}};
  if (tracing == Tracing::callbacks) return counters;
  counters[kDroppedRecords] = static_cast<double>(records.dropped);
  if (tracing == Tracing::kernels) counters[kKernelRecords] = static_cast<double>(records.kernels);
  if (tracing == Tracing::graphs) counters[kGraphRecords] = static_cast<double>(records.graphs);
  return counters;
}

}  // namespace

Cupti open_cupti(const std::string& file) {
  if (!file.empty()) return Cupti(file);
  const std::string name = fmt::format("libcupti.so.{}", CUDART_VERSION / 1000);
  std::string last_error;
  // An installation has its copy beside the library for users' workers, and one level from ours.
  const std::filesystem::path here = file_of_this_code().parent_path();
  for (const std::string& candidate :
       {(here / name).string(), (here / "../lib/graphbench" / name).string(),
        GRAPHBENCH_CUPTI_FOLDER "/" + name, name}) {
    try {
      return Cupti(candidate);
    } catch (const LibraryError& error) {
      last_error = error.what();
    }
  }
  throw Unsupported(fmt::format("CUPTI is absent ({}); name one with --cupti=FILE", last_error));
}

bool Profile::has_capture_range() const {
  return is_nsys_state(state_) || state_ == kNcu;
}

void Profile::open(Buffers buffers) {
  if (has_capture_range()) {
    check(cudaProfilerStart(), "cudaProfilerStart");
    mark_trace();
  } else if (is_cupti_state(state_)) {
    if (!tracer_) tracer_.emplace(open_cupti(cupti_file_), tracing_of(state_));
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
  return how == Finalize::directly ? tracer_->finalize()
                                   : tracer_->finalize_in_callback(synchronize_device);
}

std::uint64_t Profile::finalize_with_proof() {
  return tracer_->finalize_with_proof(CUPTI_CB_DOMAIN_RUNTIME_API, synchronize_device);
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

Counters Profile::prove() {
  const Tracing tracing = tracing_of(state_);
  Counters counters = expected_counters(tracing, std::exchange(expected_, {}));
  if (is_nsys_state(state_)) return counters;
  if (!is_cupti_state(state_)) return {};
  counters.merge(actual_counters(tracing, std::exchange(records_, {})));
  if (const auto shortfall = find_shortfall(counters)) {
    throw FailureError(Failure::Kind::unproven, "CUPTI was attached but " + *shortfall);
  }
  return counters;
}

void Profile::mark_trace() const {
  if (!is_nsys_state(state_)) return;
  launch(kernels::marker(), Stream());
  synchronize_device();
}

void Profile::describe() const {
  if (tracer_) sender_.send(protocol::Facts{tracer_->facts()});
}

void Profile::check_no_other_cupti() const {
  if (state_ == kExternalProfiler || is_tool_state(state_)) return;
  const std::string own = tracer_ ? tracer_->facts().at(kCuptiLibraryKey) : "";
  for (const std::string& file : mapped_files("libcupti")) {
    if (file == own) continue;
    throw FailureError(Failure::Kind::unproven,
                       fmt::format("{} is loaded, and not by graphbench", file));
  }
}

}  // namespace graphbench::worker
