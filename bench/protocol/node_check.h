#pragma once

/// The names that `doctor --quick` and its worker share. The worker sends each GPU's number in
/// place of a row's name, and skips that row if the GPU is busy.
namespace graphbench::protocol {

/// A request with only this phase asks for the check. The worker sends a span of this phase for
/// each GPU that passes.
inline constexpr const char* kNodeCheckPhase = "NodeCheck";
/// As a request's device, this asks for every GPU.
inline constexpr const char* kEveryDevice = "all";
/// The worker's name in /proc is this and its check's budget in seconds. A later check finds it by
/// that, and knows when it counts as stuck. Reading anything else of a stuck process could block.
inline constexpr const char* kNodeCheckProcess = "gb-check-";

}  // namespace graphbench::protocol
