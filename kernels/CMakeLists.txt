include(${PROJECT_SOURCE_DIR}/cmake/CudaCode.cmake)

add_library(graphbench_kernels STATIC
  conditional.cu device_launch.cu latch.cu loop.cu marker.cu mix.cu nodes.cu relay.cu
  sleeping_trip.cu)
set_target_properties(graphbench_kernels PROPERTIES
  CUDA_ARCHITECTURES "${GRAPHBENCH_CUDA_ARCHITECTURES}" CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
target_compile_options(graphbench_kernels PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
target_link_libraries(graphbench_kernels PUBLIC CUDA::cudart_static)

graphbench_embed_module(graphbench_kernels sass 1)
graphbench_embed_module(graphbench_kernels ptx 1)
graphbench_embed_module(graphbench_kernels sass 1000)
graphbench_embed_module(graphbench_kernels ptx 100)
