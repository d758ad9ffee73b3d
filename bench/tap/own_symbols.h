#pragma once

#include <span>

namespace graphbench::tap {

/// Makes the loader pass over the symbols of these functions of the tap. Programs look for a symbol
/// to learn what the driver can do, so the tap must have none that the driver lacks.
void hide_own_symbols(std::span<void* const> functions);

}  // namespace graphbench::tap
