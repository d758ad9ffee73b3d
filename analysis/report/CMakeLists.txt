# Shows runs to a person, as text for a terminal and as an HTML page.
graphbench_library(report Og graphbench_compare)
