#pragma once

// Fat binaries of module.cu that the build embeds, by their number of kernels. SASS and PTX are
// apart so that the worker knows for certain which of the two the driver ran.
// NOLINTBEGIN(modernize-avoid-c-arrays): their sizes are known only to the assembler
extern "C" const unsigned char graphbench_sass_1[];
extern "C" const unsigned char graphbench_ptx_1[];
extern "C" const unsigned char graphbench_sass_1000[];
extern "C" const unsigned char graphbench_ptx_100[];
// NOLINTEND(modernize-avoid-c-arrays)

namespace graphbench::kernels {

/// Every module above has these two symbols. The kernel takes no argument, and adds one to the
/// variable, which is an `unsigned`.
inline constexpr const char* kModuleKernel = "graphbench_kernel";
inline constexpr const char* kModuleRuns = "graphbench_runs";

}  // namespace graphbench::kernels
