# The worker is the process that uses CUDA. It starts CUDA in timed phases, and runs the registered
# cases as Google Benchmark fixtures.
graphbench_library(worker O3 graphbench_profiling benchmark::benchmark)

add_library(graphbench_worker_main OBJECT main.cpp)
target_compile_options(graphbench_worker_main PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(graphbench_worker_main PUBLIC graphbench_worker)
