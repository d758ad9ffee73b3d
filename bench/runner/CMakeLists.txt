add_library(graphbench_runner STATIC
  activity.cpp attempt.cpp campaign.cpp extra_rounds.cpp gpu_state.cpp host_facts.cpp
  interrupts.cpp job_runner.cpp keeper.cpp kernel_log.cpp patience.cpp plan.cpp process_tree.cpp
  progress.cpp recorder.cpp selection.cpp setup.cpp supervisor.cpp transcript.cpp watch.cpp
  doctor/examination.cpp doctor/host_state.cpp doctor/injection_logs.cpp doctor/machine_lab.cpp
  doctor/observer.cpp doctor/thread_sampler.cpp doctor/witnesses.cpp
  tools/discovery.cpp tools/ncu.cpp tools/nsys.cpp tools/sanitizer.cpp tools/sqlite.cpp
  tools/tool.cpp tools/traced_run.cpp)
target_link_libraries(graphbench_runner
  PUBLIC graphbench_analysis graphbench_protocol PRIVATE benchmark::benchmark)
