# Starts a process tree, follows its events up to a deadline, and leaves none of it behind. A
# transcript is all that was seen of one process.
graphbench_library(process Og graphbench_protocol)
