# A case is a function and its registration, which gives a row for each size and profiler state. A
# new case needs only its file.
add_executable(graphbench-worker)
graphbench_sources(graphbench-worker O3)
target_link_libraries(graphbench-worker PRIVATE graphbench_worker_main graphbench_replay)

file(GLOB recordings CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/recordings/*.json)
graphbench_embed_text(graphbench-worker shipped_recordings ${recordings})
