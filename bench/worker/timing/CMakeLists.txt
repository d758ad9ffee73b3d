# Times start-up phases, and trials. A trial is one process's run of one row.
graphbench_library(timing O3 graphbench_cuda graphbench_protocol graphbench_control)
target_include_directories(graphbench_timing SYSTEM PRIVATE ${GRAPHBENCH_NVTX_INCLUDE_DIR})
