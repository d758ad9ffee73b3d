# Device code. Each function gives the call of one kernel, for the worker to launch or to put in a
# graph.
include(${PROJECT_SOURCE_DIR}/cmake/CudaCode.cmake)

add_library(graphbench_kernels STATIC
  cells.cu conditional.cu device_launch.cu latch.cu loop.cu marker.cu mix.cu nodes.cu
  sleeping_trip.cu stand_in.cu stand_in_large.cu stand_in_loop.cu)
graphbench_cuda_code(graphbench_kernels)
set_target_properties(graphbench_kernels PROPERTIES CUDA_RUNTIME_LIBRARY Static)
target_link_libraries(graphbench_kernels PUBLIC CUDA::cudart_static)

graphbench_embed_module(graphbench_kernels sass 1)
graphbench_embed_module(graphbench_kernels ptx 1)
graphbench_embed_module(graphbench_kernels sass 1000)
graphbench_embed_module(graphbench_kernels ptx 100)
