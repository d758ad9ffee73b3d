#pragma once

#include <functional>

#include "model/skeleton.h"

namespace graphbench {

/// Replaces the child graphs or conditional nodes that `is_chosen` by the nodes of the body that
/// runs. A loop's body is repeated for each trip if `unrolls`, and otherwise there once.
Skeleton with_bodies_inlined(const Skeleton& skeleton,
                             const std::function<bool(const Operation&)>& is_chosen, bool unrolls);

}  // namespace graphbench
