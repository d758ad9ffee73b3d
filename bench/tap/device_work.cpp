#include "bench/tap/device_work.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace graphbench::tap {

void DeviceWork::note_instantiation(CUgraphExec executable, std::uint64_t content) {
  constexpr std::size_t kMostKept = 1 << 16;
  const std::optional<std::uint32_t> id = tracer_.graph_id(executable);
  const std::scoped_lock lock(mutex_);
  if (id && graphs_.size() < kMostKept) graphs_[*id] = {content};
}

void DeviceWork::on_work(const WorkRecord& record) {
  constexpr std::size_t kMostKeys = 1 << 16;
  std::uint64_t which = record.name != nullptr ? kernel_name_hash(record.name) : 0;
  const std::scoped_lock lock(mutex_);
  bool is_new = true;
  if (record.call == Call::launch) {
    const auto graph = graphs_.find(record.graph);
    if (graph == graphs_.end()) return;
    which = graph->second.content;
    is_new = record.part_of == 0 || record.part_of > graph->second.last_launch;
    graph->second.last_launch = std::max(graph->second.last_launch, record.part_of);
  }
  const auto key = work_key(record.call, which, record.size);
  if (by_key_.size() == kMostKeys && !by_key_.contains(key)) return;
  Times& times = by_key_[key];
  times.count += is_new ? 1 : 0;
  times.total += record.took;
  if (record.part_of == 0) times.longest = std::max(times.longest, record.took);
}

void DeviceWork::collect() {
  if (tracer_.flush_now_and_then()) add_events();
}

void DeviceWork::add_events() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, times] : std::exchange(by_key_, {})) {
    trace_.add_now({.subject = key,
                    .object = times.count,
                    .amount = times.total,
                    .detail = static_cast<std::uint32_t>(std::min<std::uint64_t>(
                        times.longest, std::numeric_limits<std::uint32_t>::max())),
                    .function = function_id("device_work")});
  }
}

}  // namespace graphbench::tap
