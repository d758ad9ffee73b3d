#include "bench/tools/tool.h"

namespace graphbench::runner {

const Tool* tool_for_state(std::string_view state) {
  if (is_nsys_state(state)) return &kNsysTool;
  if (state == kNcu) return &kNcuTool;
  return state == kSanitizer ? &kSanitizerTool : nullptr;
}

std::string with_percent_escaped(const std::filesystem::path& path) {
  std::string escaped;
  for (const char character : path.string()) escaped.append(character == '%' ? 2 : 1, character);
  return escaped;
}

Failure unproven(const std::string& reason) {
  return Failure{Failure::Kind::unproven, reason}.in_phase("Proof");
}

std::map<std::string, Counters> counter_for_all(const ToolRun& run, const std::string& name,
                                                double value) {
  std::map<std::string, Counters> counters;
  for (const protocol::Row& row : run.rows) counters[row.name] = {{name, value}};
  return counters;
}

}  // namespace graphbench::runner
