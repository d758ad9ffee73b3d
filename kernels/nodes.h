#pragma once

#include "kernels/checked_node.h"
#include "kernels/kernel_call.h"

/// The kernels that graphs of any shape are made of.
namespace graphbench::kernels {

KernelCall empty();

/// Counts the node's run, and a violation if it began too early.
KernelCall checked(const CheckedNode& node);

/// Like checked(), but the node's number chooses one of twelve distinct kernels, whose arguments
/// have 48 to 1,024 bytes.
KernelCall decoder_step(const CheckedNode& node);

/// Like checked(), but lets its successor launch at once, and then waits for its predecessor to
/// end.
KernelCall overlapping(const CheckedNode& node);

}  // namespace graphbench::kernels
