# A recording holds the skeletons of a program's graphs. This reads, checks and writes its file, and
# removes features from a skeleton.
graphbench_library(recording O2 graphbench_formats)
