add_library(graphbench_worker STATIC)
graphbench_sources(graphbench_worker O3 [a-l]*.cpp me*.cpp [n-z]*.cpp */*.cpp)
target_include_directories(graphbench_worker SYSTEM PUBLIC
  ${GRAPHBENCH_CUPTI_INCLUDE_DIR} ${GRAPHBENCH_NVTX_INCLUDE_DIR})
target_link_libraries(graphbench_worker
  PUBLIC graphbench_protocol graphbench_kernels benchmark::benchmark)

if(GRAPHBENCH_CUPTI_LIBRARY)
  cmake_path(GET GRAPHBENCH_CUPTI_LIBRARY PARENT_PATH cupti_folder)
endif()
target_compile_definitions(graphbench_worker PRIVATE GRAPHBENCH_CUPTI_FOLDER="${cupti_folder}")

add_library(graphbench_worker_main OBJECT main.cpp)
target_link_libraries(graphbench_worker_main PUBLIC graphbench_worker)
