# Estimates, tests and fitted lines. They give figures, and no verdict.
graphbench_library(statistics O1 graphbench_model)
