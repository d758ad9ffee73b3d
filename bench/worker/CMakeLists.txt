add_library(graphbench_worker STATIC
  cold_start.cpp context_switch.cpp control.cpp cuda_check.cpp cuda_handles.cpp cupti_tracer.cpp
  driver.cpp fixture.cpp phases.cpp profiler.cpp registry.cpp session.cpp trial.cpp
  work/branches.cpp work/device_launch.cpp work/footprint.cpp work/graph_building.cpp
  work/latch.cpp work/loops.cpp work/relay.cpp work/topology.cpp work/workload.cpp)
target_include_directories(graphbench_worker SYSTEM PUBLIC
  ${GRAPHBENCH_CUPTI_INCLUDE_DIR} ${GRAPHBENCH_NVTX_INCLUDE_DIR})
target_link_libraries(graphbench_worker
  PUBLIC graphbench_protocol graphbench_kernels benchmark::benchmark)

if(GRAPHBENCH_CUPTI_LIBRARY)
  cmake_path(GET GRAPHBENCH_CUPTI_LIBRARY PARENT_PATH cupti_folder)
endif()
set_source_files_properties(cupti_tracer.cpp PROPERTIES
  COMPILE_DEFINITIONS GRAPHBENCH_CUPTI_FOLDER="${cupti_folder}")

add_library(graphbench_worker_main OBJECT main.cpp)
target_link_libraries(graphbench_worker_main PUBLIC graphbench_worker)
