#pragma once

#include <array>
#include <string_view>

namespace graphbench::worker {

enum class State { none, cupti_kernel, cupti_stopped, cupti_finalized };

struct StateInfo {
  State state;
  std::string_view name;
};

inline constexpr std::array kStates = {
    StateInfo{State::none, "none"},
    StateInfo{State::cupti_kernel, "cupti-kernel"},
    StateInfo{State::cupti_stopped, "cupti-stopped"},
    StateInfo{State::cupti_finalized, "cupti-finalized"},
};

}  // namespace graphbench::worker
