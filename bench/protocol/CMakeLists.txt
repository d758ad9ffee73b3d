add_library(graphbench_protocol STATIC
  crash_report.cpp events.cpp external_profiler.cpp proof.cpp request.cpp sender.cpp)
target_link_libraries(graphbench_protocol
  PUBLIC graphbench_support PRIVATE nlohmann_json::nlohmann_json)
