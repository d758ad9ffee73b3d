#include "bench/runner/tools/tool.h"

#include "support/profiler_states.h"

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

std::string take_log(const std::filesystem::path& path, Transcript& transcript) {
  constexpr std::size_t kShownBytes = 2048;
  std::string log = read_system_file(path).value_or("");
  // Its beginning, because the first finding is the cause of the others.
  if (!ended_well(transcript)) transcript.output_tail += log.substr(0, kShownBytes);
  return log;
}

void add_counter(Transcript& transcript, const std::string& name, double value) {
  for (protocol::Event& event : transcript.events) {
    if (auto* sample = std::get_if<protocol::Sample>(&event)) sample->counters[name] = value;
  }
}

void reject(Transcript& transcript, const std::string& reason) {
  transcript.events.emplace_back(protocol::PhaseEntered{"Proof"});
  transcript.events.emplace_back(protocol::Failure{protocol::Cause::unproven, reason});
}

void skip_rows(Transcript& transcript, const std::vector<protocol::Row>& rows,
               const std::string& reason) {
  transcript.events.clear();
  for (const protocol::Row& row : rows)
    transcript.events.emplace_back(protocol::Skip{row.name, reason});
  transcript.events.emplace_back(protocol::Done{transcript.ending.at});
  transcript.ending = {.at = transcript.ending.at};
}

}  // namespace graphbench::runner
