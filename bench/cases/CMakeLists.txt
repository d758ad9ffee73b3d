# A new case needs only its file.
file(GLOB cases CONFIGURE_DEPENDS *.cpp)
add_executable(graphbench-worker ${cases})
target_link_libraries(graphbench-worker PRIVATE graphbench_worker_main)
