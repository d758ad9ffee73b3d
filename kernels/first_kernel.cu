// The module that a cold start loads through the driver API.

extern "C" {

// In the module, so that a start needs no allocation.
__device__ unsigned graphbench_first_kernel_runs;

__global__ void graphbench_first_kernel() {
  atomicAdd(&graphbench_first_kernel_runs, 1U);
}
}
