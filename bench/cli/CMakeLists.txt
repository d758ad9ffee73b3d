# The graphbench program, with a file for each command. The commands in analysis/ measure nothing,
# and the launcher sets up no CUDA for them.
add_executable(graphbench)
graphbench_sources(graphbench Og *.cpp analysis/*.cpp)
target_link_libraries(graphbench PRIVATE graphbench_doctor graphbench_trends graphbench_ci
  graphbench_sweep graphbench_explain graphbench_export CLI11::CLI11)
