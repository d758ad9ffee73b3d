add_library(graphbench_analysis STATIC)
graphbench_sources(graphbench_analysis O2 *.cpp */*.cpp)
target_include_directories(graphbench_analysis SYSTEM PRIVATE ${GRAPHBENCH_BOOST_INCLUDE_DIR})
target_link_libraries(graphbench_analysis
  PUBLIC graphbench_support PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
