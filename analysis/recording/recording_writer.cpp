#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/formats/json_output.h"
#include "analysis/recording/operation_fields.h"
#include "analysis/recording/recording_file.h"

namespace graphbench {
namespace {

OutputJson operation_json(const Recording::SharedOperation& shared) {
  OutputJson json = {{"kind", name_of(shared.operation.kind)}};
  visit_set_fields(shared.operation, [&]<typename Value>(const char* name, const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      json[name] = name_of(value);
    } else {
      json[name] = value;
    }
  });
  if (!shared.bodies.empty()) json["bodies"] = shared.bodies;
  return json;
}

OutputJson body_json(const Recording::Body& body) {
  OutputJson json = {{"nodes", body.nodes}};
  std::vector<std::array<std::uint32_t, 2>> chains;
  for (const auto& [node, edge] : body.edges) {
    if (!edge.is_plain()) {
      json["edges"].push_back(
          {edge.parent, node, static_cast<int>(edge.port), edge.is_programmatic ? 1 : 0});
    } else if (edge.parent + 1 != node) {
      json["edges"].push_back({edge.parent, node});
    } else if (!chains.empty() && chains.back()[1] == edge.parent) {
      chains.back()[1] = node;
    } else {
      chains.push_back({edge.parent, node});
    }
  }
  if (!chains.empty()) json["chains"] = chains;
  return json;
}

OutputJson graph_json(const Recording::Graph& graph) {
  OutputJson json = {{"number", graph.number},
                     {"body", graph.body},
                     {"flags", graph.flags},
                     {"captured", graph.is_captured},
                     {"launches", graph.launches}};
  if (!graph.measured_ns.empty()) json["measured_ns"] = graph.measured_ns;
  if (graph.updated_launches > 0) json["updated_launches"] = graph.updated_launches;
  if (graph.is_updated_whole) json["updated_whole"] = true;
  if (!graph.updated_nodes.empty()) json["updated_nodes"] = graph.updated_nodes;
  if (!graph.switched_nodes.empty()) json["switched_nodes"] = graph.switched_nodes;
  if (!graph.durations_ns.empty()) json["durations_ns"] = graph.durations_ns;
  return json;
}

std::string on_one_line(const OutputJson& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, OutputJson::error_handler_t::replace);
}

/// Puts each item on its own line, so that a person can review the file before sending it.
template <typename Item, typename Convert>
std::string section(const char* key, const std::vector<Item>& items, Convert convert) {
  std::string text = fmt::format(",\n\"{}\": [", key);
  for (const Item& item : items)
    text += (&item == items.data() ? "\n  " : ",\n  ") + on_one_line(convert(item));
  return text + (items.empty() ? "]" : "\n]");
}

}  // namespace

std::string recording_json(const Recording& recording) {
  const auto as_text = [](const std::string& text) { return text; };
  return fmt::format("{{\n\"{}\": \"1\",\n\"source\": {}{}{}{}{}{}\n}}\n", kRecordingSchemaKey,
                     on_one_line(recording.source), section("omitted", recording.omitted, as_text),
                     section("kernel_names", recording.kernel_names, as_text),
                     section("operations", recording.operations, operation_json),
                     section("bodies", recording.bodies, body_json),
                     section("graphs", recording.graphs, graph_json));
}

}  // namespace graphbench
