#pragma once

#include <cstddef>

/// What the two files of the fake driver share.
namespace fake {

/// Adds a kernel to this thread's capture. Returns false if it has none.
bool capture_kernel();

std::size_t bytes_in_graphs();

/// Arrives at the place "attached" if the fake CUPTI is attached, as it is until it is finalized.
void pay_for_cupti();

}  // namespace fake
