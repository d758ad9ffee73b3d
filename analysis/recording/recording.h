#pragma once

#include <map>
#include <string>

#include "model/replay.h"
#include "model/skeleton.h"

namespace graphbench {

/// A program's graphs, with what is alike stored once. docs/replay.md describes each part.
struct Recording {
  struct SharedOperation {
    Operation operation;
    std::vector<std::uint32_t> bodies;
  };

  struct Body {
    /// For each node, its index in `operations`.
    std::vector<std::uint32_t> nodes;
    /// Each edge with the node that it leads to, sorted by that node. Both ends are indexes into
    /// this body's nodes.
    std::vector<std::pair<std::uint32_t, Edge>> edges;
  };

  struct Graph {
    /// The number that the graph has in the program's own rows.
    std::int64_t number = 0;
    std::uint32_t body = 0;
    /// How many nodes it has, including those of the bodies inside it.
    std::size_t nodes = 0;
    std::int64_t flags = 0;
    bool is_captured = false;
    std::int64_t launches = 0;
    /// How many of the launches came after an update.
    std::int64_t updated_launches = 0;
    bool is_updated_whole = false;
    // These are indexes into the nodes of the graph's skeleton.
    std::vector<std::uint32_t> updated_nodes;
    std::vector<std::uint32_t> switched_nodes;
    /// One duration for each kernel node, or none at all.
    std::vector<std::uint32_t> durations_ns;
    /// What the program's own calls took.
    std::map<std::string, double> measured_ns;
  };

  /// Facts about where the recording was made.
  std::map<std::string, std::string> source;
  /// What the program's graphs have and the recording lacks, in sentences.
  std::vector<std::string> omitted;
  /// By Operation::kernel. Empty if the names were left out.
  std::vector<std::string> kernel_names;
  std::vector<SharedOperation> operations;
  std::vector<Body> bodies;
  std::vector<Graph> graphs;

  [[nodiscard]] Skeleton skeleton(const Graph& graph) const;
  /// Returns the kernel's name if the recording has it, or else one such as "kernel 7".
  [[nodiscard]] std::string kernel_name(const Operation& kernel) const;
};

/// Adds graphs to a recording.
class RecordingBuilder {
 public:
  explicit RecordingBuilder(Recording& recording) : recording_(recording) {}

  /// The caller sets the number, launches and measured times of `graph`, and this fills in the
  /// rest.
  void add(const Skeleton& skeleton, Recording::Graph graph);

 private:
  /// Takes the nodes from `next` on that are in this body.
  std::uint32_t add_body(const Skeleton& skeleton, std::uint32_t owner, std::uint32_t body,
                         std::uint32_t& next);
  std::uint32_t add_operation(Recording::SharedOperation shared);

  Recording& recording_;
  // These find the index of an equal operation or body from its fields.
  std::map<std::vector<std::int64_t>, std::uint32_t> known_operations_;
  std::map<std::vector<std::uint32_t>, std::uint32_t> known_bodies_;
};

}  // namespace graphbench
