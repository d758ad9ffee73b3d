#include "bench/tap/kernel_times.h"

namespace graphbench::tap {
namespace {

struct Clone {
  CUgraphNode original;
  CUgraphNode clone;
  std::uint64_t id;
};

thread_local std::vector<Clone> clones_of_thread;

}  // namespace

void KernelTimes::forget_clones() {
  clones_of_thread.clear();
}

void KernelTimes::on_clone(CUgraphNode original, CUgraphNode clone) {
  if (const auto id = tracer_.node_id(clone)) clones_of_thread.push_back({original, clone, *id});
}

void KernelTimes::add_nodes(const std::unordered_map<CUgraphNode, protocol::RecordedNode*>& nodes) {
  // A clone may be cloned in its turn.
  std::unordered_map<CUgraphNode, protocol::RecordedNode*> known = nodes;
  const std::scoped_lock lock(mutex_);
  for (const Clone& each : std::exchange(clones_of_thread, {})) {
    const auto original = known.find(each.original);
    if (original == known.end()) continue;
    protocol::RecordedNode* node = original->second;
    by_id_[each.id] = known[each.clone] = node;
  }
}

void KernelTimes::on_kernel(std::uint64_t node_id, std::uint64_t start, std::uint64_t end) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_id_.find(node_id);
  if (found == by_id_.end() || start == 0 || end < start) return;
  ++found->second->runs;
  found->second->sum_of_starts += start;
  found->second->sum_of_ends += end;
}

void KernelTimes::collect() {
  constexpr Nanoseconds kPeriod = 200 * kMillisecond;
  const Nanoseconds now = monotonic_now();
  if (now - last_collected_ < kPeriod) return;
  last_collected_ = now;
  tracer_.flush_finished_records();
}

}  // namespace graphbench::tap
