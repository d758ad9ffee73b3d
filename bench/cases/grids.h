#pragma once

#include "bench/worker/registry.h"

/// The sizes and shapes that several families share.
namespace graphbench::worker {

inline Grid shaped(std::vector<AxisValue> shapes, std::vector<AxisValue> nodes) {
  return grid({{"shape", std::move(shapes)}, {"nodes", std::move(nodes)}});
}

inline Grid chains() {
  return shaped({"chain"}, {1, 10, 100, 1000});
}

/// The size of an inference graph.
inline Grid decoder() {
  return shaped({"decoder"}, {2500});
}

/// The shapes that one stream can launch or capture.
inline Grid single_stream_graphs() {
  return chains() + shaped({"chain"}, {10000}) + decoder();
}

inline Grid other_shapes(std::vector<AxisValue> nodes) {
  return shaped({"parallel", "fan", "diamonds", "children", "pdl"}, std::move(nodes));
}

/// Three sizes of every shape, so that each has a cost per node.
inline Grid all_shapes() {
  return single_stream_graphs() + shaped({"decoder"}, {25, 250}) + other_shapes({10, 100, 1000});
}

/// The states for a case that launches no graph made before its measurement. The others attach
/// late, to a graph that is ready.
inline std::vector<ProfilerState> without_a_ready_graph() {
  return all_states_but({kCuptiLate, kNcu});
}

/// Removes ncu and the sanitizer, for cases that hold a stream or launch from the device. ncu runs
/// launches one by one, and the sanitizer may.
inline std::vector<ProfilerState> without_serializing_tools(
    std::vector<ProfilerState> states = all_states_but({})) {
  std::erase_if(states, [](ProfilerState state) { return is_survival_state(state); });
  return states;
}

/// A launch from the device faults the GPU if CUPTI attached after the graph was instantiated.
inline std::vector<ProfilerState> for_device_launch() {
  return without_serializing_tools(without_a_ready_graph());
}

/// For rows that run in a CUPTI state only if --profilers names it.
inline void unprofiled_by_default(const Point& /*point*/, protocol::Row& row) {
  if (is_cupti_state(row.state)) row.default_state = false;
}

inline Case timing_instantiation(Case definition) {
  definition.times_instantiation = true;
  return definition;
}

/// For cases that leave something behind in their process, such as threads or pools of memory.
inline Arrangement in_group(const std::string& group) {
  return [group](const Point& /*point*/, protocol::Row& row) { row.group = group; };
}

}  // namespace graphbench::worker
