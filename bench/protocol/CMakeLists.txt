# What passes between the runner, which is the graphbench process, and those that it starts: a
# request as flags, and events as lines of JSON.
graphbench_library(protocol O1 graphbench_model)
