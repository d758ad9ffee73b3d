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
  return chains() + shaped({"chain"}, {10000}) + shaped({"decoder"}, {250, 2500});
}

inline Grid other_shapes(std::vector<AxisValue> nodes) {
  return shaped({"parallel", "fan", "diamonds", "children", "pdl"}, std::move(nodes));
}

/// Graphs with branches run on streams of the driver's own, so each such shape has a process.
inline void by_shape(const Point& point, protocol::Row& row) {
  const std::string& shape = axis_text(point, "shape");
  if (shape == "parallel" || shape == "fan" || shape == "diamonds") row.group = shape;
}

inline Arrangement in_group(const std::string& group) {
  return [group](const Point& /*point*/, protocol::Row& row) { row.group = group; };
}

}  // namespace graphbench::worker
