#pragma once

#include <random>

#include "analysis/recording/recording.h"

/// Made-up graphs.
namespace graphbench::test {

/// Each node after the one before.
Skeleton chain_of(const std::vector<Operation>& operations);

/// Within the limits, with every kind of node that a replay builds, and bodies inside bodies.
Skeleton random_skeleton(std::mt19937& random);

/// Its graphs have the numbers from 1, and 100 launches each.
Recording recording_of(const std::vector<Skeleton>& skeletons);

}  // namespace graphbench::test
