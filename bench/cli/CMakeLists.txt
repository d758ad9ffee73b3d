add_executable(graphbench main.cpp measure_flags.cpp measurement.cpp parsing.cpp run_command.cpp)
target_link_libraries(graphbench PRIVATE graphbench_runner CLI11::CLI11)
