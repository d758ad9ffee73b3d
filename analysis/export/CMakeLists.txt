# Writes a reproducer: one CUDA file that builds a recorded graph and times it. The file holds the
# worker's own code for a replay, as text, so that the two cannot differ.
graphbench_library(export Og graphbench_recording)

graphbench_embed_text(graphbench_export reproducer_sources
  bench/worker/replay/standalone/prelude.cu
  model/skeleton.h
  kernels/kernel_call.h kernels/checked_node.h kernels/checked_node_device.h
  kernels/stand_in.h kernels/stand_in_device.h kernels/stand_in.cu
  kernels/stand_in_large.cu kernels/stand_in_loop.cu
  bench/worker/cuda/cuda_handles.h bench/worker/cuda/graph_calls.h
  bench/worker/replay/stand_in_nodes.h bench/worker/replay/stand_in_nodes.cpp
  bench/worker/replay/graph_builder.h bench/worker/replay/graph_builder.cpp
  bench/worker/replay/replay.h bench/worker/replay/replay.cpp
  bench/worker/replay/standalone/recorded.h bench/worker/replay/standalone/main.cu)
