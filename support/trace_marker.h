#pragma once

namespace graphbench {

/// The name of the kernel in kernels/marker.cu, which a worker runs under nsys. It repeats no text
/// that a trace is likely to hold, so that it can be found in a compressed raw stream.
inline constexpr const char* kMarkerKernel = "gb7vxz2kwj9zq4x";

}  // namespace graphbench
