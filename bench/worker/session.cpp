#include "bench/worker/session.h"

#include <fmt/format.h>

#include "bench/control/control.h"
#include "model/fact_keys.h"

namespace graphbench::worker {
namespace {

/// Ends a capture that a refused call has left open, because the next row needs the stream. Errors
/// are ignored: they belong to that capture, and any other will come again in the next row.
void abandon_capture(const Stream& stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(stream.get(), &status) != cudaSuccess ||
      status == cudaStreamCaptureStatusNone)
    return;
  cudaGraph_t graph = nullptr;
  if (cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess) Graph{graph}.reset();
}

}  // namespace

Session::Session(protocol::Request request, ProfilerState state, const protocol::Sender& sender)
    : request_(std::move(request)),
      sender_(sender),
      phases_(sender),
      // A long wait is the partner's doing, and must not count as this worker's hang.
      turns_(request_.turn.empty()
                 ? protocol::Turns()
                 : protocol::Turns(protocol::kPartnerDescriptor, request_.turn == "first",
                                   [this] { phases_.restart_deadline(); })),
      profile_(state, request_.cupti, sender),
      profiler_(profile_, phases_) {}

void Session::start_cold(const std::vector<std::string>& wanted_phases) {
  if (is_started_) return;
  start_.emplace(phases_, request_);
  profiler_.attach();
  start_->reach_first_kernel();
  describe();
  // These run before prove(), whose flush would make the next phase pay for a new record buffer.
  for (const std::string& phase : wanted_phases) start_->run_optional_phase(phase);
  phases_.enter("Check");
  Counters counters = profiler_.prove({.kernels = 1});
  counters[kControlCounter] = time_control_us();
  sender_.send(protocol::SharedCounters{counters});
  check_libraries();
  is_started_ = true;
}

void Session::start_steady(bool with_second_context) {
  if (is_steady_) return;
  if (stream_) throw Unsupported("it cannot follow a case that needs a process of its own");
  // A worker that runs by itself may already have made a cold start for its Init rows.
  const bool is_fresh = !is_started_;
  if (is_fresh) start_runtime();
  if (const auto made = with_second_context ? start_->make_context_switch() : std::nullopt)
    context_switch_.emplace(*made);
  stream_ = make_stream();
  if (is_fresh) profiler_.attach();
  describe();
  profiler_.detach(stream_);
  profile_.mark_trace();
  check_libraries();
  is_started_ = is_steady_ = true;
}

void Session::start_bare() {
  if (is_started_) throw Unsupported("it needs a process of its own; choose this row alone");
  start_runtime();
  stream_ = make_stream();
  describe();
  check_libraries();
  is_started_ = true;
}

void Session::start_runtime() {
  start_.emplace(phases_, request_);
  start_->reach_first_kernel();
  start_->start_runtime();
}

Trial Session::make_trial(const Point& point) {
  const auto prepare = [this](TracedWork& seen) {
    if (profiler_.attach_late()) seen = {};
    phases_.enter("Measure");
    if (!context_switch_) return;
    (*context_switch_)();
    ++seen.kernels;
  };
  Trial trial(point, phases_, stream_, prepare);
  trial.take_turns(&turns_, request_.rows.size());
  // Under the sanitizer a queued conditional graph faults the GPU, which only the lifecycle suite
  // may risk.
  if (profile_.state() == kSanitizer) trial.forbid_queued_replays();
  return trial;
}

void Session::describe() {
  phases_.enter("Describe");
  const protocol::Facts facts = start_->facts();
  if (!sender_.has_runner() && facts.facts.at(kKernelCodeKey) != kSassCode) {
    fmt::print(stderr, "graphbench-worker: the driver compiled the kernels from PTX\n");
  }
  sender_.send(facts);
  profile_.describe();
}

void Session::check_libraries() const {
  start_->driver().check_sole_copy();
  profile_.check_no_other_cupti();
}

std::optional<Failure> Session::attempt(const std::vector<std::string>& rows,
                                        const std::function<void()>& work) {
  Failure failure{.detail = "not run, because an earlier case failed in this process"};
  if (failed_) return failure;
  try {
    work();
    return std::nullopt;
  } catch (const FailureError& error) {
    failure = error.failure;
  } catch (const std::exception& error) {
    failure.detail = error.what();
  }
  if (failure.kind == Failure::Kind::unsupported) {
    if (failure.cuda_error != 0 && stream_) abandon_capture(stream_);
    for (const std::string& row : rows) sender_.send(protocol::Skip{row, failure.detail});
  } else {
    failed_ = true;
    sender_.send(failure);
  }
  return failure;
}

}  // namespace graphbench::worker
