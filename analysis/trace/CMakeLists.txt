# Reduces the trace of one process to a summary of bounded size, as its events come, and derives a
# program's rows and outcome from the summaries. Nothing here touches a process or a file.
graphbench_library(trace O2 graphbench_model)
