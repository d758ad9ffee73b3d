add_library(graphbench_runner STATIC)
graphbench_sources(graphbench_runner O1 *.cpp */*.cpp)
target_link_libraries(graphbench_runner
  PUBLIC graphbench_analysis graphbench_protocol PRIVATE benchmark::benchmark)
