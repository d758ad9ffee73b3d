#include "bench/worker/replay/checked_replay.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "model/failure.h"

namespace graphbench::worker {
namespace {

constexpr std::size_t kSlotBytes = 16;

bool writes_memory(const Operation& operation) {
  return operation.kind == NodeKind::memcpy || operation.kind == NodeKind::memset;
}

Skeleton made_small(Skeleton skeleton) {
  for (SkeletonNode& node : skeleton.nodes) {
    node.duration_ns = 0;
    if (!writes_memory(node.operation)) continue;
    node.operation.bytes = kSlotBytes;
    node.operation.rows = 1;
  }
  return skeleton;
}

/// Whether an update reaches each node, by itself or through a graph that holds it.
std::vector<bool> reached_by_updates(const Skeleton& skeleton) {
  std::vector<bool> reached;
  for (const SkeletonNode& node : skeleton.nodes) {
    reached.push_back(skeleton.is_updated_whole || node.change == NodeChange::parameters ||
                      (node.owner != kNoOwner && reached[node.owner]));
  }
  return reached;
}

void fill(char* memory, MemoryKind kind, int value, std::size_t bytes) {
  if (kind == MemoryKind::device) return check(cudaMemset(memory, value, bytes), "cudaMemset");
  std::memset(memory, value, bytes);
}

}  // namespace

CheckedReplay::CheckedReplay(Skeleton skeleton, const Stream& stream)
    : stream_(stream),
      stand_ins_(make_stand_ins(made_small(std::move(skeleton)), buffers_)),
      runs_(stand_ins_.nodes.size() + 1),
      totals_(stand_ins_.nodes.size() + 1),
      host_calls_(stand_ins_.nodes.size()) {
  give_kernels_checks();
  give_others_slots();
}

// If a kernel's parent is not a kernel, the kernel checks one kernel that came before that parent
// instead.
void CheckedReplay::give_kernels_checks() {
  const std::vector<SkeletonNode>& nodes = stand_ins_.skeleton.nodes;
  std::vector<std::optional<unsigned>> last_kernel(nodes.size());
  std::vector<kernels::CheckedNode> checks(nodes.size() + 1);
  std::vector<unsigned> awaited = {0};
  for (unsigned place = 0; place < nodes.size(); ++place) {
    checks[place] = {runs_.data(), totals_.data() + place, nullptr, 0, 1, place};
    for (const Edge& edge : nodes[place].edges) {
      const bool awaits_end =
          edge.is_plain() || (edge.is_programmatic && edge.port != EdgePort::launch_order);
      if (!awaits_end || !last_kernel[edge.parent]) continue;
      last_kernel[place] = last_kernel[edge.parent];
      awaited.push_back(*last_kernel[place]);
      ++checks[place].awaited_count;
    }
    if (nodes[place].operation.kind == NodeKind::kernel &&
        nodes[place].change != NodeChange::enabling)
      last_kernel[place] = place;
  }
  const unsigned* next = awaited_.emplace(awaited).data() + 1;
  for (kernels::CheckedNode& each : checks)
    each.awaited = std::exchange(next, next + each.awaited_count);
  checks_.emplace(checks);
  for (std::size_t place = 0; place < nodes.size(); ++place)
    stand_ins_.nodes[place].argument.checked = checks_->data() + place;
}

void CheckedReplay::give_others_slots() {
  constexpr std::size_t kSourceBytes = 512;
  const std::size_t bytes = kSlotBytes * stand_ins_.nodes.size();
  std::map<MemoryKind, char*> slots;
  for (std::size_t place = 0; place < stand_ins_.nodes.size(); ++place) {
    const Operation& operation = stand_ins_.skeleton.nodes[place].operation;
    StandInNode& node = stand_ins_.nodes[place];
    node.calls = &host_calls_[place];
    if (!writes_memory(operation)) continue;
    if (node.source != nullptr) fill(node.source, operation.from, 1, kSourceBytes);
    char*& first = slots[operation.to];
    if (first == nullptr) {
      first = buffers_.get(operation.to, false, bytes);
      if (first == nullptr) throw Unsupported("there is no room for the checks of a replay");
      fill(first, operation.to, 0, bytes);
    }
    node.destination = first + kSlotBytes * place;
  }
  synchronize_device();
}

void CheckedReplay::run(const std::function<void(StandInNodes&)>& alter) {
  StandInNodes built = stand_ins_;
  if (alter) alter(built);
  replay_.emplace(std::move(built), stream_).prepare();
  replay_->launch();
  synchronize(stream_);
  replay_->update();
  replay_->launch();
  synchronize(stream_);
}

bool CheckedReplay::is_slot_filled(std::size_t place) const {
  char first = 0;
  check(cudaMemcpy(&first, stand_ins_.nodes[place].destination, 1, cudaMemcpyDefault),
        "cudaMemcpy");
  return first != 0;
}

void CheckedReplay::verify() const {
  const Skeleton& skeleton = stand_ins_.skeleton;
  const std::vector<double> each_launch = skeleton.runs_per_launch();
  const std::vector<bool> is_updated = reached_by_updates(skeleton);
  const std::vector<unsigned> runs = runs_.read();
  const std::vector<kernels::Totals> totals = totals_.read();
  std::size_t place = 0;
  const auto require = [&](const char* what, unsigned counted, unsigned expected) {
    if (counted != expected)
      check_count(fmt::format("{} of node {}", what, place), counted, expected);
  };
  // Order is checked first. If it was violated, a kernel may still be running, and its count would
  // be short too.
  for (; place < skeleton.nodes.size(); ++place)
    require("starts out of dependency order", totals[place].order_violations, 0);
  for (place = 0; place < skeleton.nodes.size(); ++place) {
    const Operation& operation = skeleton.nodes[place].operation;
    const auto in_first = static_cast<unsigned>(each_launch[place]);
    // The update before the second launch disables a node whose change is `enabling`.
    const unsigned in_second = skeleton.nodes[place].change != NodeChange::enabling ? in_first : 0;
    if (operation.kind == NodeKind::host) require("runs", host_calls_[place], in_first + in_second);
    if (writes_memory(operation))
      require("runs", is_slot_filled(place) ? 1 : 0, std::min(in_first, 1U));
    if (operation.kind != NodeKind::kernel) continue;
    require("runs", runs[place], in_first + in_second);
    require("runs with the updated arguments", totals[place].tags,
            is_updated[place] ? in_second : 0);
  }
}

TracedWork traced_work(const Replay& replay) {
  const std::vector<SkeletonNode>& nodes = replay.skeleton().nodes;
  std::vector<bool> is_sure;
  std::uint64_t kernels = 0;
  for (const SkeletonNode& node : nodes) {
    is_sure.push_back(!node.operation.is_conditional() && node.change != NodeChange::enabling &&
                      (node.owner == kNoOwner || is_sure[node.owner]));
    if (is_sure.back() && node.operation.kind == NodeKind::kernel) ++kernels;
  }
  return {kernels * replay.launches(), kernels > 0 ? replay.launches() : 0};
}

}  // namespace graphbench::worker
