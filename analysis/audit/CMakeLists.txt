# Finds what a program's steps lose, and what a fix would gain. The calls of the steps become
# *operations*, which a simulation of the host and the GPU's streams can run again. Each kind of
# finding has a file, and proposes a *fix*: an edit of the operations. What it loses is the time that
# the simulation saves with that edit. The findings of a start come from its account instead.
# Nothing here touches a process or a file.
graphbench_library(audit O2 graphbench_trace)
