#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "analysis/formats/json_input.h"
#include "analysis/formats/json_text.h"
#include "analysis/formats/text_file.h"
#include "analysis/recording/limits.h"
#include "analysis/recording/operation_fields.h"
#include "analysis/recording/recording_file.h"
#include "support/errors.h"

namespace graphbench {
namespace {

constexpr JsonLimits kRecordingLimits{.depth = 8, .values = 40'000'000};
constexpr int kDeepestBody = 32;
constexpr std::int64_t kMostCount = std::int64_t{1} << 53;

/// Calls `take` with each item of a list that may be absent.
template <typename Take>
void for_each_in(const JsonValue& object, std::string_view key, Take take) {
  const std::optional<JsonValue> list = object.find(key);
  for (std::size_t index = 0; list && index < list->size(); ++index) take(list->item(index));
}

std::uint32_t index_below(const JsonValue& value, std::size_t count, std::string_view of_what) {
  const std::int64_t index = value.integer(0, INT32_MAX);
  if (static_cast<std::size_t>(index) >= count)
    value.fail(fmt::format("there is no {} {}", of_what, index));
  return static_cast<std::uint32_t>(index);
}

template <typename Enum, std::size_t Size>
Enum enum_named(const JsonValue& value, const std::array<const char*, Size>& names) {
  const auto* found = std::ranges::find(names, value.text());
  if (found == names.end())
    value.fail(fmt::format("'{:.60}' is not one of {}", value.text(), fmt::join(names, ", ")));
  return static_cast<Enum>(found - names.begin());
}

void read_field(const JsonValue& value, Bounds bounds, std::int64_t& field) {
  field = value.integer(bounds.least, bounds.most);
}

void read_field(const JsonValue& value, Bounds bounds, Dimensions& field) {
  if (value.size() != field.size()) value.fail("expected three numbers");
  for (std::size_t axis = 0; axis < field.size(); ++axis)
    read_field(value.item(axis), bounds, field.at(axis));
}

void read_field(const JsonValue& value, Bounds /*bounds*/, MemoryKind& field) {
  field = enum_named<MemoryKind>(value, kMemoryNames);
}

/// Reads the parts of a recording in order. Each may refer only to what has been read.
class RecordingReader {
 public:
  explicit RecordingReader(const JsonValue& top) : top_(top) {}

  Recording read() {
    check_schema();
    top_.refuse_keys_but({kRecordingSchemaKey, "source", "omitted", "kernel_names", "operations",
                          "bodies", "graphs"});
    if (const auto source = top_.find("source")) {
      for (const std::string_view key : source->keys())
        made_.source.emplace(key, source->at(key).text());
    }
    for_each_in(top_, "omitted", [&](auto text) { made_.omitted.push_back(text.text()); });
    for_each_in(top_, "kernel_names",
                [&](auto name) { made_.kernel_names.push_back(name.text()); });
    body_count_ = top_.at("bodies").size();
    for_each_in(top_, "operations", [&](auto operation) { read_operation(operation); });
    for_each_in(top_, "bodies", [&](auto body) { read_body(body); });
    if (top_.at("graphs").size() == 0) top_.fail("it holds no graph");
    if (top_.at("graphs").size() > kMostRecordedGraphs)
      top_.fail(fmt::format("it holds more graphs than the limit of {}", kMostRecordedGraphs));
    for_each_in(top_, "graphs", [&](auto graph) { read_graph(graph); });
    // This check comes last, because it takes longest.
    const JsonValue graphs = top_.at("graphs");
    for (std::size_t index = 0; index < made_.graphs.size(); ++index) {
      if (const auto problem = find_problem(made_.skeleton(made_.graphs[index])))
        graphs.item(index).fail(*problem);
    }
    return std::move(made_);
  }

 private:
  /// The size of a body or an operation, including the bodies inside it. The counts are doubles,
  /// because nesting can make them too large for an integer.
  struct Extent {
    double nodes = 0;
    double kernels = 0;
    double edges = 0;
    int depth = 0;

    void add(const Extent& more) {
      *this = {nodes + more.nodes, kernels + more.kernels, edges + more.edges,
               std::max(depth, more.depth)};
    }
  };

  void check_schema() const {
    const std::optional<JsonValue> schema = top_.find(kRecordingSchemaKey);
    if (!schema) {
      top_.fail(top_.find("benchmarks")
                    ? "this is a results file, and not a recording; graphbench record makes one"
                    : fmt::format("no \"{}\", so this is not a recording", kRecordingSchemaKey));
    }
    if (schema->text() != "1")
      schema->fail(
          fmt::format("this graphbench reads version 1, and not '{:.20}'", schema->text()));
  }

  void read_operation(const JsonValue& json) {
    Recording::SharedOperation& shared = made_.operations.emplace_back();
    Operation& fields = shared.operation;
    fields.kind = enum_named<NodeKind>(json.at("kind"), kNodeKindNames);
    std::vector<std::string_view> known = {"kind", "bodies"};
    visit_fields(fields.kind, [&](const char* name, auto member, Bounds bounds) {
      known.emplace_back(name);
      if (const auto value = json.find(name)) read_field(*value, bounds, fields.*member);
    });
    json.refuse_keys_but(known);
    shared.bodies = indexes(json, "bodies", body_count_, "body");
    fields.bodies = std::ssize(shared.bodies);
    if (const auto problem = find_problem(fields)) json.fail(*problem);
  }

  static std::vector<std::uint32_t> indexes(const JsonValue& json, std::string_view key,
                                            std::size_t count, std::string_view of_what) {
    std::vector<std::uint32_t> all;
    for_each_in(json, key, [&](auto item) { all.push_back(index_below(item, count, of_what)); });
    return all;
  }

  /// Returns the extent of an operation that `body` uses. The bodies inside it must have been read.
  const Extent& extent_of(std::uint32_t operation, const JsonValue& body) {
    operation_extents_.resize(made_.operations.size());
    Extent& extent = operation_extents_[operation];
    if (extent.nodes > 0) return extent;
    const Recording::SharedOperation& shared = made_.operations[operation];
    extent = {1, shared.operation.kind == NodeKind::kernel ? 1.0 : 0.0};
    for (const std::uint32_t inner : shared.bodies) {
      if (inner >= body_extents_.size())
        body.fail(
            fmt::format("it holds body {}, which could make a cycle; a body may hold only "
                        "those before it",
                        inner));
      extent.add(body_extents_[inner]);
    }
    return extent;
  }

  void read_body(const JsonValue& json) {
    json.refuse_keys_but({"nodes", "edges", "chains"});
    Recording::Body body{indexes(json, "nodes", made_.operations.size(), "operation")};
    for_each_in(json, "chains", [&](auto chain) { read_edges(chain, true, body); });
    for_each_in(json, "edges", [&](auto edge) { read_edges(edge, false, body); });
    const auto ends = [](const auto& edge) { return std::pair(edge.first, edge.second.parent); };
    std::ranges::sort(body.edges, {}, ends);
    if (const auto twice = std::ranges::adjacent_find(body.edges, {}, ends);
        twice != body.edges.end())
      json.fail(
          fmt::format("two edges lead from node {} to {}", twice->second.parent, twice->first));

    Extent extent{.edges = static_cast<double>(body.edges.size())};
    for (const std::uint32_t operation : body.nodes) extent.add(extent_of(operation, json));
    if (++extent.depth > kDeepestBody)
      json.fail(fmt::format("bodies are nested deeper than the limit of {}", kDeepestBody));
    // Each body counts as one more edge, because even an empty body takes time to make.
    extent.edges += 1;
    body_extents_.push_back(extent);
    made_.bodies.push_back(std::move(body));
  }

  void read_edges(const JsonValue& json, bool is_chain, Recording::Body& body) {
    if (json.size() != 2 && (is_chain || json.size() != 4))
      json.fail(is_chain ? "expected two numbers" : "expected two numbers or four");
    const std::uint32_t from = index_below(json.item(0), body.nodes.size(), "node");
    const std::uint32_t to = index_below(json.item(1), body.nodes.size(), "node");
    if (from >= to)
      json.fail(
          fmt::format("it leads from node {} to {}, which could make a cycle; a node must "
                      "come after those that it waits for",
                      from, to));
    if ((edge_count_ += is_chain ? to - from : 1) > kMostEdgesPerNode * kMostNodesInAll)
      json.fail("the recording has too many edges");
    if (is_chain) {
      for (std::uint32_t node = from; node < to; ++node)
        body.edges.emplace_back(node + 1, Edge{node});
    } else if (json.size() == 2) {
      body.edges.emplace_back(to, Edge{from});
    } else {
      body.edges.emplace_back(to, Edge{from, static_cast<EdgePort>(json.item(2).integer(0, 2)),
                                       json.item(3).integer(0, 1) == 1});
    }
  }

  static void check_extent(const JsonValue& json, const Extent& extent, std::size_t most,
                           std::string_view subject) {
    if (extent.nodes <= static_cast<double>(most) &&
        extent.edges <= static_cast<double>(kMostEdgesPerNode * most))
      return;
    json.fail(fmt::format("{} more than the limit of {} nodes and {} edges", subject, most,
                          kMostEdgesPerNode * most));
  }

  void read_graph(const JsonValue& json) {
    json.refuse_keys_but({"number", "body", "flags", "captured", "launches", "measured_ns",
                          "updated_launches", "updated_whole", "updated_nodes", "switched_nodes",
                          "durations_ns"});
    const auto integer = [&](const char* key, Bounds bounds, std::int64_t usual) {
      return json.find(key) ? json.at(key).integer(bounds.least, bounds.most) : usual;
    };
    const auto is_set = [&](const char* key) { return json.find(key) && json.at(key).boolean(); };
    Recording::Graph graph{
        .number = integer("number", {1, INT32_MAX}, std::ssize(made_.graphs) + 1),
        .body = index_below(json.at("body"), body_count_, "body"),
        .flags = integer("flags", {0, 15}, 0),
        .is_captured = is_set("captured"),
        .launches = integer("launches", {0, kMostCount}, 1),
        .is_updated_whole = is_set("updated_whole")};
    if (!numbers_.insert(graph.number).second)
      json.fail(fmt::format("two graphs have the number {}", graph.number));
    const Extent& extent = body_extents_[graph.body];
    check_extent(json, extent, kMostNodes, "it has");
    total_.add(extent);
    check_extent(json, total_, kMostNodesInAll, "with it, the graphs have");

    graph.updated_launches = integer("updated_launches", {0, graph.launches}, 0);
    graph.nodes = static_cast<std::size_t>(extent.nodes);
    graph.updated_nodes = indexes(json, "updated_nodes", graph.nodes, "node");
    graph.switched_nodes = indexes(json, "switched_nodes", graph.nodes, "node");
    for_each_in(json, "durations_ns", [&](const JsonValue& duration) {
      graph.durations_ns.push_back(
          static_cast<std::uint32_t>(duration.integer(0, kLongestKernelNs)));
    });
    if (!graph.durations_ns.empty() &&
        static_cast<double>(graph.durations_ns.size()) != extent.kernels)
      json.fail(fmt::format("it has {} kernel nodes and {} durations", extent.kernels,
                            graph.durations_ns.size()));
    if (const auto measured = json.find("measured_ns")) {
      for (const std::string_view key : measured->keys())
        graph.measured_ns.emplace(key, measured->at(key).number());
    }
    made_.graphs.push_back(std::move(graph));
  }

  const JsonValue& top_;
  Recording made_;
  std::size_t body_count_ = 0;
  std::size_t edge_count_ = 0;
  std::vector<Extent> operation_extents_;
  std::vector<Extent> body_extents_;
  Extent total_;
  std::set<std::int64_t> numbers_;
};

}  // namespace

Recording parse_recording(std::string_view text) {
  const nlohmann::json document = parse_bounded_json(text, kRecordingLimits);
  return RecordingReader(JsonValue(document)).read();
}

Recording read_recording(const std::filesystem::path& path) {
  try {
    return parse_recording(read_text_file(path));
  } catch (const ContentError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace graphbench
