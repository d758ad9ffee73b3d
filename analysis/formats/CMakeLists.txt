# Reads the JSON of any Google Benchmark program, and writes a run as JSON or CSV.
graphbench_library(formats O2 graphbench_statistics)
