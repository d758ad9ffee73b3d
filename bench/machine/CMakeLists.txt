# Reads the state of the host, the driver's JIT cache and the kernel's log, with no call to CUDA.
graphbench_library(machine Og graphbench_process benchmark::benchmark)
