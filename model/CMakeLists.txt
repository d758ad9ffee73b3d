# What every part agrees on. A run has a series for each row, which is one named benchmark. A series
# has a sample from each process, and a metric that says what it measures.
graphbench_library(model O1 graphbench_support nlohmann_json::nlohmann_json)
