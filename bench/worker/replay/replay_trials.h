#pragma once

#include "bench/worker/timing/trial.h"
#include "model/skeleton.h"

/// The measurements of a skeleton. Each first proves it with a CheckedReplay.
namespace graphbench::worker {

/// Times a capture, if the program made the graph in that way.
void time_building(Trial& trial, Skeleton skeleton);
void time_instantiation(Trial& trial, Skeleton skeleton);
/// Times the launch call alone, without waiting for the graph.
void time_first_launch(Trial& trial, Skeleton skeleton);
/// Times all the updates that come before one launch.
void time_updates(Trial& trial, Skeleton skeleton);
void time_launch_call(Trial& trial, Skeleton skeleton);
void time_round_trip(Trial& trial, Skeleton skeleton);
void count_host_bytes(Trial& trial, Skeleton skeleton);
void count_device_bytes(Trial& trial, Skeleton skeleton);

/// Holds all the graphs, and launches each in turn. The figure is the mean for one launch.
void time_rotation(Trial& trial, std::vector<Skeleton> skeletons, bool includes_the_wait);

}  // namespace graphbench::worker
