# Builds the graphs that cases measure, and checks that the GPU ran them as it should.
graphbench_library(work O3 graphbench_timing)
