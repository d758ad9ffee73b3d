#pragma once

#include <optional>
#include <string>

#include "model/skeleton.h"

/// What a skeleton must keep to, so that CUDA accepts it and every launch of it ends soon.
namespace graphbench {

inline constexpr std::size_t kMostRecordedGraphs = 2048;
/// The most nodes in one graph, and in a whole recording. A body counts each time that it is used.
inline constexpr std::size_t kMostNodes = 200'000;
inline constexpr std::size_t kMostNodesInAll = 3'000'000;
/// The limit on edges is this many times the limit on nodes.
inline constexpr std::size_t kMostEdgesPerNode = 2;
inline constexpr std::int64_t kLongestKernelNs = 1'000'000'000;
inline constexpr double kLongestLaunchNs = 10e9;

/// Says why CUDA would refuse the operation, or how its fields contradict each other, if either is
/// so.
std::optional<std::string> find_problem(const Operation& operation);

bool can_change(const Operation& operation, NodeChange change);

/// What is wrong with how a graph's nodes go together, or with their times. Its operations
/// are taken to be sound.
std::optional<std::string> find_problem(const Skeleton& skeleton);

/// How long one launch could take on a slow GPU.
double estimated_launch_ns(const Skeleton& skeleton);

}  // namespace graphbench
