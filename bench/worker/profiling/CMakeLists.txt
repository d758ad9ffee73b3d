# Puts the worker in a profiler state, and proves that it is in it.
graphbench_library(profiling O3 graphbench_work graphbench_cupti)

if(GRAPHBENCH_CUPTI_LIBRARY)
  cmake_path(GET GRAPHBENCH_CUPTI_LIBRARY PARENT_PATH cupti_folder)
endif()
target_compile_definitions(graphbench_profiling PRIVATE GRAPHBENCH_CUPTI_FOLDER="${cupti_folder}")
