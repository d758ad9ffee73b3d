# A replay builds a skeleton as a real graph of stand-in kernels, checks it, and times it.
#
# `graphbench export` copies stand_in_nodes, graph_builder and replay, and the headers that they
# use, into a file for a plain nvcc. Those must keep to C++17 and need no other library.
graphbench_library(replay O3 graphbench_work graphbench_recording)
