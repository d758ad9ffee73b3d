#pragma once

#include <map>

#include "model/profiler_state.h"

namespace graphbench {

/// A profiler state in words, for someone who has not read the manual.
struct ProfilerMeaning {
  /// It is worded so that it can begin a sentence about the state's cost.
  std::string_view title;
  /// How a user's program or framework gets into this state.
  std::string_view setting;
  /// How to avoid the cost. It is empty if no way is known.
  std::string_view remedy;
};

/// Returns empty texts for an unknown state.
inline ProfilerMeaning meaning_of_state(ProfilerState state) {
  constexpr std::string_view kFewSteps = "Profile only a few steps, or trace whole graphs.";
  static const std::map<ProfilerState, ProfilerMeaning> meanings = {
      {kNoProfiler, {"No profiler", "An ordinary run"}},
      {kExternalProfiler,
       {"A profiler around graphbench", "graphbench itself was started under it"}},
      {kCuptiKernel,
       {"A profiler that records every kernel",
        "Inside torch.profiler.profile() or jax.profiler.trace()", kFewSteps}},
      {kCuptiStopped,
       {"A profiler that has stopped, and is still loaded",
        "The rest of a PyTorch process after torch.profiler.profile()",
        "TEARDOWN_CUPTI=1 makes PyTorch unload it; test that first, as it has crashed with CUPTI "
        "12.2."}},
      {kCuptiFinalized,
       {"A profiler that has been unloaded",
        "After torch.profiler.profile() with TEARDOWN_CUPTI=1"}},
      {kCuptiGraph,
       {"A profiler that records whole graphs", "A tool that asks CUPTI for graph traces"}},
      {kCuptiCallbacks,
       {"A tool that watches CUDA calls", "A tool that subscribes to CUPTI's callbacks"}},
      {kCuptiLate,
       {"A profiler that comes after the graph was made",
        "torch.profiler.profile() around replay(), after the capture", kFewSteps}},
      {kNsysGraph,
       {"Nsight Systems, tracing whole graphs", "nsys profile --cuda-graph-trace=graph"}},
      {kNsysNode,
       {"Nsight Systems, tracing every node", "nsys profile --cuda-graph-trace=node",
        "--cuda-graph-trace=graph costs less."}},
      {kNcu, {"Nsight Compute", "ncu"}},
      {kSanitizer, {"Compute Sanitizer", "compute-sanitizer"}}};
  const auto found = meanings.find(state);
  return found != meanings.end() ? found->second : ProfilerMeaning();
}

}  // namespace graphbench
