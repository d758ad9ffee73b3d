add_library(graphbench_analysis STATIC
  name_filter.cpp names.cpp result.cpp text.cpp
  output/console.cpp output/csv.cpp output/json_writer.cpp output/rows.cpp output/summary.cpp
  output/table.cpp)
target_include_directories(graphbench_analysis SYSTEM PRIVATE ${GRAPHBENCH_BOOST_INCLUDE_DIR})
target_link_libraries(graphbench_analysis
  PUBLIC graphbench_support PRIVATE nlohmann_json::nlohmann_json)
