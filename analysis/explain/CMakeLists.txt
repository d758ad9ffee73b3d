# Finds what each feature of a recorded graph costs, from runs with one feature removed at a time.
graphbench_library(explain Og graphbench_compare graphbench_recording)
