#pragma once

#include <array>
#include <string_view>

#include "support/profiler_states.h"

namespace graphbench::worker {

enum class State {
  none,
  external,
  cupti_kernel,
  cupti_stopped,
  cupti_finalized,
  cupti_graph,
  cupti_callbacks,
  cupti_late,
  nsys_graph,
  nsys_node,
  ncu,
  sanitizer,
};

struct StateInfo {
  State state;
  std::string_view name;
  bool is_default = false;
  /// What the profiler does to one case would spoil the next.
  bool isolates_cases = false;
};

/// In the order of the enumeration.
inline constexpr std::array kStates = {
    StateInfo{State::none, kNoProfiler, true},
    StateInfo{State::external, kExternalProfiler, true},
    StateInfo{State::cupti_kernel, "cupti-kernel", true},
    StateInfo{State::cupti_stopped, "cupti-stopped", true},
    StateInfo{State::cupti_finalized, "cupti-finalized", true},
    StateInfo{State::cupti_graph, "cupti-graph"},
    StateInfo{State::cupti_callbacks, "cupti-callbacks"},
    StateInfo{State::cupti_late, "cupti-late", false, true},
    StateInfo{State::nsys_graph, kNsysGraph},
    StateInfo{State::nsys_node, kNsysNode},
    StateInfo{State::ncu, kNcu, false, true},
    StateInfo{State::sanitizer, kSanitizer, false, true},
};

constexpr std::string_view name_of(State state) {
  return kStates.at(static_cast<std::size_t>(state)).name;
}

/// Whether the runner starts the worker under a tool.
constexpr bool is_wrapped(State state) {
  return is_nsys_state(name_of(state)) || is_survival_state(name_of(state));
}

}  // namespace graphbench::worker
