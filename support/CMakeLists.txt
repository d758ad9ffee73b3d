# Clocks, descriptors, files, libraries and text. Nothing here knows about GPUs.
set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(graphbench_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_source}
    -DVERSION=${PROJECT_VERSION} -DBUILD_TYPE=$<IF:$<CONFIG:Debug>,debug,release>
    -P ${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake
  BYPRODUCTS ${version_source} VERBATIM)

add_library(graphbench_support STATIC ${version_source})
graphbench_sources(graphbench_support O3)
add_dependencies(graphbench_support graphbench_version)
target_link_libraries(graphbench_support PUBLIC fmt::fmt ${CMAKE_DL_LIBS})
target_include_directories(graphbench_support SYSTEM PUBLIC ${GRAPHBENCH_BOOST_INCLUDE_DIR})
