# A tool is a profiler that runs a worker as its child: nsys, ncu or compute-sanitizer. Each is
# found, given its flags, and asked for a result.
graphbench_library(tools Og graphbench_process)
