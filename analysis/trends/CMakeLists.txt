# Judges many runs: one machine over time (history), or many machines at one time (fleet).
graphbench_library(trends O1 graphbench_report Threads::Threads)
