# Checked calls to CUDA's driver and runtime, and owners of their objects.
graphbench_library(cuda O3 graphbench_model graphbench_kernels)
