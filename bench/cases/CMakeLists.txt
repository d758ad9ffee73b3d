# A new case needs only its file.
add_executable(graphbench-worker)
graphbench_sources(graphbench-worker O3)
target_link_libraries(graphbench-worker PRIVATE graphbench_worker_main)
