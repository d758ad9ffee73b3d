# What `graphbench ci` keeps on disk. A baseline is the stored runs that a new run is held against.
graphbench_library(ci Og graphbench_report)
