# Explains a slow or failing CUDA start. An experiment is a start with one thing changed, and a
# stall is a phase that is slow. The experiments run through targets. The diagnosis is a pure
# function of their evidence.
graphbench_library(doctor Og graphbench_schedule)
