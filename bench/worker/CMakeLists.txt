add_library(graphbench_worker STATIC
  axes.cpp cold_start.cpp context_switch.cpp control.cpp cuda_check.cpp cuda_handles.cpp driver.cpp
  fixture.cpp meeting.cpp phases.cpp registry.cpp session.cpp trial.cpp
  profiling/cupti_tracer.cpp profiling/profile.cpp profiling/profiler.cpp
  work/branches.cpp work/device_launch.cpp work/footprint.cpp work/fork_join.cpp
  work/graph_building.cpp work/latch.cpp work/loops.cpp work/relay.cpp work/topology.cpp
  work/workload.cpp)
target_include_directories(graphbench_worker SYSTEM PUBLIC
  ${GRAPHBENCH_CUPTI_INCLUDE_DIR} ${GRAPHBENCH_NVTX_INCLUDE_DIR})
target_link_libraries(graphbench_worker
  PUBLIC graphbench_protocol graphbench_kernels benchmark::benchmark)

if(GRAPHBENCH_CUPTI_LIBRARY)
  cmake_path(GET GRAPHBENCH_CUPTI_LIBRARY PARENT_PATH cupti_folder)
endif()
set_source_files_properties(profiling/cupti_tracer.cpp PROPERTIES
  COMPILE_DEFINITIONS GRAPHBENCH_CUPTI_FOLDER="${cupti_folder}")

add_library(graphbench_worker_main OBJECT main.cpp)
target_link_libraries(graphbench_worker_main PUBLIC graphbench_worker)
