# Judges a new run against a base. Each row gets a verdict, and a gate, which is what the verdict
# means for the exit status.
graphbench_library(compare O1 graphbench_formats)
