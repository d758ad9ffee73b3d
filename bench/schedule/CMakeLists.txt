# Runs the jobs of one or more variants in shuffled rounds, until stopping rules end them, and keeps
# the results files up to date.
graphbench_library(schedule Og graphbench_targets graphbench_report)
