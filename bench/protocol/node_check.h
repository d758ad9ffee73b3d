#pragma once

/// What `doctor --quick` and its worker agree on. The worker names each GPU's number as the row of
/// its phases, and skips that row if the GPU is busy.
namespace graphbench::protocol {

/// As the only phase of a request, it asks for the check. A GPU that has passed gets its span.
inline constexpr const char* kNodeCheckPhase = "NodeCheck";
/// As the request's device.
inline constexpr const char* kEveryDevice = "all";
/// The worker's name in /proc, by which a later check finds it if it is stuck.
inline constexpr const char* kNodeCheckProcess = "gb-node-check";

}  // namespace graphbench::protocol
