#include "bench/worker/profiler.h"

#include <fmt/format.h>

#include "bench/worker/failure.h"
#include "bench/worker/work/loops.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {
namespace {

/// What a profiler has seen changes what it leaves behind, so every worker shows it the same work.
void run_fixed_work(const Stream& stream) {
  constexpr unsigned kSize = 100;
  Workload chain(make_topology("chain", kSize), Workload::Kernels::checked);
  chain.run(instantiate(chain.build()), stream);
  chain.verify();
  if (!has_cuda(kWhileVersion)) return;
  DeviceLoop loop(kSize);
  loop.verify(replay(instantiate(loop.build_while()), stream));
}

void require_records(const RecordCounts& records) {
  if (records.kernels > 0 && records.api_calls > 0) return;
  throw Failure(Cause::unproven,
                fmt::format("CUPTI was attached but gave {} kernel and {} API records ({} dropped)",
                            records.kernels, records.api_calls, records.dropped));
}

protocol::Counters to_counters(const RecordCounts& records, const std::string& suffix) {
  return {{"kernel_records" + suffix, static_cast<double>(records.kernels)},
          {"api_records" + suffix, static_cast<double>(records.api_calls)},
          {"dropped_records" + suffix, static_cast<double>(records.dropped)}};
}

}  // namespace

void Profiler::attach() {
  if (state_ == State::none) return;
  phases_.time_and_record("ProfilerAttach", [&] { tracer_.emplace(cupti_file_).start(); });
}

void Profiler::detach(const Stream& stream) {
  if (state_ != State::cupti_stopped && state_ != State::cupti_finalized) return;
  phases_.enter("ProfilerTrace");
  run_fixed_work(stream);
  synchronize_device();
  phases_.enter("ProfilerDetach");
  tracer_->stop();
  before_detach_ = tracer_->take_records();
  require_records(before_detach_);
  if (state_ == State::cupti_finalized) tracer_->finalize();
}

protocol::Counters Profiler::prove() {
  if (state_ == State::none) return {};
  if (state_ == State::cupti_kernel) {
    const RecordCounts records = tracer_->take_records();
    require_records(records);
    return to_counters(records, "");
  }
  // Any CUPTI call after finalizing would attach it again.
  if (state_ == State::cupti_stopped && tracer_->take_records().kernels > 0) {
    throw Failure(Cause::unproven, "CUPTI was stopped but still records kernels");
  }
  return to_counters(before_detach_, "_before_detach");
}

void Profiler::check_no_other_cupti() const {
  const std::string own = tracer_ ? tracer_->facts().facts.at("cupti_library") : "";
  for (const std::string& file : mapped_files("libcupti")) {
    if (file == own) continue;
    throw Failure(Cause::unproven, fmt::format("{} is loaded, and not by graphbench", file));
  }
}

protocol::Facts Profiler::facts() const {
  return tracer_ ? tracer_->facts() : protocol::Facts{};
}

}  // namespace graphbench::worker
