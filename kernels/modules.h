#pragma once

// Fat binaries that the build embeds. SASS and PTX are apart so that the worker knows for certain
// which of the two the driver ran.
// NOLINTBEGIN(modernize-avoid-c-arrays): their sizes are known only to the assembler
extern "C" const unsigned char graphbench_first_kernel_sass[];
extern "C" const unsigned char graphbench_first_kernel_ptx[];
// NOLINTEND(modernize-avoid-c-arrays)

namespace graphbench::kernels {

/// The kernel takes no argument, and adds one to the `unsigned` variable.
inline constexpr const char* kFirstKernelName = "graphbench_first_kernel";
inline constexpr const char* kFirstKernelRunsName = "graphbench_first_kernel_runs";

}  // namespace graphbench::kernels
