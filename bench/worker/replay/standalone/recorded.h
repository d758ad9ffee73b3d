#pragma once

#include <initializer_list>

#include "model/skeleton.h"

/// The tables that `graphbench export` writes.
namespace graphbench {

struct OperationLine {
  const char* kernel_name;
  NodeKind kind;
  void (*set_fields)(Operation&);
};

struct NodeLine {
  int operation;
  int duration_ns;
  /// The node that owns this one, or -1 if there is none.
  int owner;
  unsigned body;
  /// A NodeChange.
  int change;
};

struct EdgeLine {
  unsigned from;
  unsigned to;
  /// An EdgePort.
  int port;
  int is_programmatic;
};

extern const std::initializer_list<const char*> recorded_notes;
/// The graph's flags and other fields. Its nodes are in the tables below.
extern const Skeleton recorded_graph;
extern const std::initializer_list<OperationLine> recorded_operations;
extern const std::initializer_list<NodeLine> recorded_nodes;
extern const std::initializer_list<EdgeLine> recorded_edges;

}  // namespace graphbench
