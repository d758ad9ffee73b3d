add_executable(graphbench
  ab_command.cpp compare_command.cpp doctor_command.cpp main.cpp measure_flags.cpp measurement.cpp
  parsing.cpp report_command.cpp run_command.cpp trend_commands.cpp verdict_flags.cpp)
target_link_libraries(graphbench PRIVATE graphbench_runner CLI11::CLI11)
