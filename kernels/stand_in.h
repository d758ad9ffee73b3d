#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "kernels/checked_node.h"

/// A stand-in takes the place of a recorded kernel. It can be launched with any grid, and one of
/// its threads keeps it running for a given time.
namespace graphbench::kernels {

/// The beginning of every stand-in's one argument. The rest is padding.
struct StandIn {
  /// Null unless the run is checked.
  const CheckedNode* checked;
  unsigned cycles;
  /// An update changes this value, so that a checked run shows whether the update took effect.
  unsigned tag;
};

/// The argument of the stand-in that ends each trip of a WHILE loop.
struct TripStandIn {
  StandIn stand_in;
  cudaGraphConditionalHandle condition;
  /// Counts the trips made so far, in device memory. It is zero between loops.
  unsigned* trip;
  unsigned trips;
};

/// Larger arguments need CUDA 12.1.
inline constexpr std::size_t kMostSmallArgumentBytes = 4096;
inline constexpr std::size_t kMostArgumentBytes = 32760;

/// These return the stand-in with the smallest argument that has at least `argument_bytes`.
void* small_stand_in(std::size_t argument_bytes);
void* large_stand_in(std::size_t argument_bytes);

void* trip_stand_in();
/// Returns the kernel that takes a condition and sets it to 1.
void* arming_kernel();

}  // namespace graphbench::kernels
