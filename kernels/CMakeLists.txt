include(${PROJECT_SOURCE_DIR}/cmake/CudaCode.cmake)

add_library(graphbench_kernels STATIC basic.cu conditional.cu)
set_target_properties(graphbench_kernels PROPERTIES
  CUDA_ARCHITECTURES "${GRAPHBENCH_CUDA_ARCHITECTURES}" CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
target_compile_options(graphbench_kernels PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
target_link_libraries(graphbench_kernels PUBLIC CUDA::cudart_static)

graphbench_embed_module(graphbench_kernels graphbench_first_kernel_sass first_kernel.cu sass)
graphbench_embed_module(graphbench_kernels graphbench_first_kernel_ptx first_kernel.cu ptx)
