#pragma once

#include "model/result.h"
#include "model/trace.h"

namespace graphbench::trace {

/// What a graph holds.
struct GraphContent {
  GraphIdentity identity;
  NodeCounts nodes{};
  /// Equal for graphs that differ only in grids and sizes.
  std::uint64_t structure = 0;
};

/// Reads a kGraphNote, and gives the graph a name such as "6 x gemm, 3 x silu, 15 other nodes, up
/// to 512 blocks".
GraphContent read_graph_note(std::string_view note);

/// Returns the kernel's name without its namespaces, template arguments and parameters.
std::string short_kernel_name(const std::string& symbol);

/// Demangles the symbol, if it is mangled.
std::string kernel_signature(const std::string& symbol);

}  // namespace graphbench::trace
