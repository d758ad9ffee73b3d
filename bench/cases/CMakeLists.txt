# A case is a function and its registration, which gives a row for each size and profiler state. A
# new case needs only its file.
add_executable(graphbench-worker)
graphbench_sources(graphbench-worker O3)
target_link_libraries(graphbench-worker PRIVATE graphbench_worker_main)
