# The probe reads the state of GPUs through NVML, in a process of its own.
add_executable(graphbench-probe)
graphbench_sources(graphbench-probe Og)
target_link_libraries(graphbench-probe PRIVATE graphbench_protocol)
