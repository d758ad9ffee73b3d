#include "analysis/export/reproducer.h"

#include <algorithm>

#include "analysis/recording/graph_choice.h"
#include "analysis/recording/operation_fields.h"
#include "support/display.h"
#include "support/embedded_text.h"
#include "support/strings.h"
#include "support/version.h"

namespace graphbench {

std::vector<EmbeddedText> reproducer_sources();

namespace {

constexpr const char* kOpening =
    R"(// Builds one CUDA graph with the shape of a real program's, and prints what it costs.
//
//   nvcc -O2 -arch=native -o repro THIS_FILE.cu && ./repro
//
// It needs CUDA 12.4 or later. Each kernel is a stand-in that runs for as long as the real one did.
// main() and the tables of the graph's nodes are at the end.
//
// Written by graphbench {}, whose code in this file is under the Apache License 2.0.
)";

/// Uses octal escapes, because they have a fixed length. It escapes "?" too, to avoid trigraphs.
std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : printable(text)) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    literal += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return literal + "\"";
}

/// Some kernels keep older drivers from loading the file, so they are there only if needed.
std::string_view replacement_for(std::string_view path, const Skeleton& skeleton) {
  const auto has_node = [&](auto test) {
    return std::ranges::any_of(skeleton.nodes, test, &SkeletonNode::operation);
  };
  if (path.ends_with("stand_in_large.cu") &&
      !has_node([](const Operation& each) { return each.argument_bytes > 4096; }))
    return "void* graphbench::kernels::large_stand_in(std::size_t) { return nullptr; }\n";
  if (path.ends_with("stand_in_loop.cu") &&
      !has_node([](const Operation& each) { return each.kind == NodeKind::while_node; }))
    return "void* graphbench::kernels::trip_stand_in() { return nullptr; }\n"
           "void* graphbench::kernels::arming_kernel() { return nullptr; }\n";
  return "";
}

std::string code_of(const EmbeddedText& file, const Skeleton& skeleton) {
  const std::string_view replacement = replacement_for(file.path, skeleton);
  std::string code =
      fmt::format("\n// ---- {}{}\n", file.path, replacement.empty() ? "" : " is not needed");
  if (!replacement.empty()) return code.append(replacement);
  for (const std::string& line : split(trimmed(file.text), '\n')) {
    const bool repeats_blank = line.empty() && code.ends_with("\n\n");
    if (!line.starts_with("#include \"") && line != "#pragma once" && !repeats_blank)
      code += line + "\n";
  }
  return code;
}

std::string operation_line(const Recording& recording, const Operation& operation) {
  const bool is_kernel = operation.kind == NodeKind::kernel;
  std::string line =
      fmt::format("    {{{}, NodeKind::{}{}, []([[maybe_unused]] Operation& o) {{",
                  string_literal(is_kernel ? recording.kernel_name(operation) : ""),
                  name_of(operation.kind), operation.is_conditional() ? "_node" : "");
  visit_set_fields(operation, [&]<typename Value>(const char* name, const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      line += fmt::format(" o.{} = MemoryKind::{};", name, name_of(value));
    } else if constexpr (std::is_integral_v<Value>) {
      line += fmt::format(" o.{} = {};", name, value);
    } else {
      line += fmt::format(" o.{} = {{{}}};", name, fmt::join(value, ", "));
    }
  });
  if (operation.bodies > 0) line += fmt::format(" o.bodies = {};", operation.bodies);
  return line + " }},\n";
}

/// Appends an entry to a table, and starts a new line when the current one is full.
void append_entry(std::string& table, const std::string& entry) {
  constexpr std::size_t kWidth = 96;
  if (table.empty() || table.size() - table.rfind('\n') + entry.size() > kWidth) table += "\n   ";
  table += " " + entry + ",";
}

std::string tables(const Recording& recording, const Recording::Graph& graph,
                   const Skeleton& skeleton) {
  std::map<std::vector<std::int64_t>, std::size_t> numbers;
  std::string operations;
  std::string nodes;
  std::string edges;
  for (std::size_t place = 0; place < skeleton.nodes.size(); ++place) {
    const SkeletonNode& node = skeleton.nodes[place];
    const auto [number, is_new] =
        numbers.try_emplace(operation_key(node.operation), numbers.size());
    if (is_new) operations += operation_line(recording, node.operation);
    append_entry(
        nodes, fmt::format("{{{}, {}, {}, {}, {}}}", number->second, node.duration_ns,
                           static_cast<int>(node.owner), node.body, static_cast<int>(node.change)));
    for (const Edge& edge : node.edges) {
      append_entry(edges, fmt::format("{{{}, {}, {}, {:d}}}", edge.parent, place,
                                      static_cast<int>(edge.port), edge.is_programmatic));
    }
  }
  std::string notes = fmt::format("Graph {}: {}", graph.number, nodes_text(skeleton));
  notes = "\n    " + string_literal(notes) + ",";
  for (const std::string& line : recording.omitted)
    notes += "\n    " + string_literal("The recording says: " + line) + ",";
  return fmt::format(R"(
// ---- The graph. recorded.h above says what the columns are.
namespace graphbench {{

const std::initializer_list<const char*> recorded_notes = {{{}
}};

const Skeleton recorded_graph = {{{{}}, /*flags=*/{}, /*is_captured=*/{}, /*is_updated_whole=*/{},
                                 /*is_updated_often=*/{}}};

const std::initializer_list<OperationLine> recorded_operations = {{
{}}};

const std::initializer_list<NodeLine> recorded_nodes = {{{}
}};

const std::initializer_list<EdgeLine> recorded_edges = {{{}
}};

}}  // namespace graphbench
)",
                     notes, skeleton.flags, skeleton.is_captured, skeleton.is_updated_whole,
                     skeleton.is_updated_often, operations, nodes, edges);
}

}  // namespace

std::string reproducer_source(const Recording& recording, const Recording::Graph& graph) {
  const Skeleton skeleton = recording.skeleton(graph);
  std::string source = fmt::format(kOpening, version());
  for (const EmbeddedText& file : reproducer_sources()) source += code_of(file, skeleton);
  return source + tables(recording, graph, skeleton);
}

}  // namespace graphbench
