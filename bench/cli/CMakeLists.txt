add_executable(graphbench)
graphbench_sources(graphbench O1)
target_link_libraries(graphbench PRIVATE graphbench_runner CLI11::CLI11)
