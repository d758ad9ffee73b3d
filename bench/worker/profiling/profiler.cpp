#include "bench/worker/profiling/profiler.h"

#include "bench/worker/work/loops.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {

TracedWork run_fixed_work(const Stream& stream) {
  constexpr unsigned kSize = 100;
  Workload chain(make_topology("chain", kSize), Workload::Kernels::checked);
  chain.run(instantiate(chain.build()), stream);
  chain.verify();
  if (has_cuda(kWhileVersion)) {
    DeviceLoop loop(kSize);
    loop.verify(replay(instantiate(loop.build_while()), stream));
  }
  return chain.traced_work();
}

bool Profiler::has_left() const {
  return profile_.state() == kCuptiStopped || profile_.state() == kCuptiFinalized;
}

void Profiler::attach() {
  if (!is_cupti_state(profile_.state()) || profile_.state() == kCuptiLate) return;
  phases_.time_and_record(kAttachPhase, [&] { profile_.open(); });
}

void Profiler::detach(const Stream& stream) {
  if (!has_left()) return;
  phases_.enter("ProfilerTrace");
  profile_.expect(run_fixed_work(stream));
  synchronize_device();
  phases_.enter("ProfilerDetach");
  profile_.stop();
  profile_.flush();
  for (const auto& [name, count] : profile_.prove())
    before_detach_[name + "_before_detach"] = count;
  if (profile_.state() == kCuptiFinalized)
    before_detach_["callbacks_before_detach"] = static_cast<double>(profile_.finalize_with_proof());
}

bool Profiler::attach_late() {
  if (profile_.state() != kCuptiLate && profile_.state() != kNcu) return false;
  if (std::exchange(has_attached_late_, true)) {
    throw Unsupported("a late attach needs a process of its own; choose one row");
  }
  phases_.enter(kAttachPhase);
  profile_.open();
  profile_.describe();
  return true;
}

Counters Profiler::prove(const TracedWork& work) {
  if (profile_.state() == kCuptiFinalized) {
    CuptiTracer::check_detached();  // a flush would attach CUPTI again
    return before_detach_;
  }
  profile_.flush();
  if (!has_left()) {
    profile_.expect(work);
    return profile_.prove();
  }
  if (profile_.kernel_records() > 0) {
    throw FailureError(Failure::Kind::unproven, "CUPTI was stopped but still records kernels");
  }
  return before_detach_;
}

}  // namespace graphbench::worker
