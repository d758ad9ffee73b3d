# The control of a start is a program of its own, because its work is to be started.
add_executable(graphbench-start-control)
graphbench_sources(graphbench-start-control Og)
target_compile_options(graphbench-start-control PRIVATE -fno-sanitize=all)
target_link_options(graphbench-start-control PRIVATE -fno-sanitize=all)
