add_executable(graphbench-probe)
graphbench_sources(graphbench-probe O1)
target_link_libraries(graphbench-probe PRIVATE graphbench_protocol)
