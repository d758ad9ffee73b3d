file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphbench_analysis STATIC ${sources})
target_include_directories(graphbench_analysis SYSTEM PRIVATE ${GRAPHBENCH_BOOST_INCLUDE_DIR})
target_link_libraries(graphbench_analysis
  PUBLIC graphbench_support PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
