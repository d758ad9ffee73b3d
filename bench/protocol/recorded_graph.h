#pragma once

#include <span>
#include <string>

#include "model/skeleton.h"

/// For `graphbench record`, the tap keeps a mapped file for each graph, beside the process's trace.
namespace graphbench::protocol {

inline constexpr const char* kTapRecordVariable = "GRAPHBENCH_TAP_RECORD";

inline std::string recorded_graph_file(int pid, std::size_t number) {
  return "graph-" + std::to_string(pid) + "-" + std::to_string(number);
}

/// What the tap could not put into a node's operation.
enum class Gap {
  none,
  unreadable,
  argument_sizes,
  array_copy,
  other_gpu,
  rare_attribute,
  updates_from_device,
  outside_allocation,
};

struct RecordedNode {
  Operation operation;
  std::uint32_t owner = kNoOwner;
  std::uint32_t body = 0;
  /// The number of the node's edges. In the file they follow those of the previous node.
  std::uint32_t edge_count = 0;
  Gap gap = Gap::none;
  /// How many calls changed the node's parameters, and how many enabled or disabled it.
  std::uint64_t updates = 0;
  std::uint64_t switches = 0;
  /// These come from CUPTI's records of a kernel. The sums may wrap round, which is harmless
  /// because only their differences are used.
  std::uint64_t runs = 0;
  std::uint64_t sum_of_starts = 0;
  std::uint64_t sum_of_ends = 0;
};

/// The beginning of the file. Its nodes, its edges and its names follow.
struct RecordedGraph {
  std::size_t node_count = 0;
  std::size_t edge_count = 0;
  std::size_t name_bytes = 0;
  std::int64_t flags = 0;
  std::uint64_t whole_updates = 0;
  /// Counts updates of nodes that the graph did not have when it was instantiated.
  std::uint64_t other_updates = 0;
  /// The tap sets this last, once the rest of the file is written.
  bool is_complete = false;

  [[nodiscard]] std::size_t file_size() const {
    return sizeof *this + node_count * sizeof(RecordedNode) + edge_count * sizeof(Edge) +
           name_bytes;
  }
  std::span<RecordedNode> nodes() {
    return {reinterpret_cast<RecordedNode*>(this + 1), node_count};
  }
  std::span<Edge> edges() {
    return {reinterpret_cast<Edge*>(nodes().data() + node_count), edge_count};
  }
  /// Lines of "NUMBER NAME", for Operation::kernel.
  std::span<char> names() {
    return {reinterpret_cast<char*>(edges().data() + edge_count), name_bytes};
  }
};

}  // namespace graphbench::protocol
