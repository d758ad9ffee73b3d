# Controls: fixed work that uses no CUDA, and so shows how fast the host is.
graphbench_library(control O3 graphbench_model benchmark::benchmark)
