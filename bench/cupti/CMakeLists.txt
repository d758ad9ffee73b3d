# Traces through CUPTI, NVIDIA's profiling library, for the worker and for the tap.
graphbench_library(cupti O3 graphbench_model)
target_include_directories(graphbench_cupti SYSTEM PUBLIC
  ${CUDAToolkit_INCLUDE_DIRS} ${GRAPHBENCH_CUPTI_INCLUDE_DIR})
