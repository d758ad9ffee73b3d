add_executable(graphbench-probe main.cpp nvml.cpp)
target_link_libraries(graphbench-probe PRIVATE graphbench_protocol)
